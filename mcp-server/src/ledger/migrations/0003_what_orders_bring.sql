ALTER TABLE orders ADD COLUMN confirmed_quantity TEXT; -- an exact decimal, if StoreLink's differs
ALTER TABLE orders ADD COLUMN receipts TEXT; -- JSON: when each part of `received` arrived
ALTER TABLE orders ADD COLUMN reductions TEXT; -- JSON: when units were cut, cancelled or written off
CREATE INDEX orders_by_change ON orders (sku, store_id, changed_at);

-- These two words used to count as open.
UPDATE orders SET state = 'cancelled', status = 'cancelled'
    WHERE status IN ('canceled', 'rejected') AND state = 'open';

-- The order's quantity when the claim was raised, as an exact decimal.
ALTER TABLE claims ADD COLUMN ordered TEXT;

-- Null in the rows of an older version, which gave a static token and an OAuth subject of one
-- name the same keys.
ALTER TABLE idempotency_keys ADD COLUMN sole_owner BIGINT;
