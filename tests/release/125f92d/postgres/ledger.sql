--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: _sqlx_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);


--
-- Name: claims; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.claims (
    number bigint NOT NULL,
    store_id text NOT NULL,
    sku text NOT NULL,
    store_name text,
    product_name text,
    supplier_id text,
    supplier_name text,
    document_number text NOT NULL,
    kind text NOT NULL,
    reference text,
    discrepancy text NOT NULL,
    raised_at bigint NOT NULL,
    closed_by text,
    closed_at bigint,
    note text
);


--
-- Name: claims_number_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.claims_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: claims_number_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.claims_number_seq OWNED BY public.claims.number;


--
-- Name: deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deliveries (
    store_id text NOT NULL,
    document_key text NOT NULL,
    document_number text NOT NULL,
    contents text NOT NULL,
    comparison text NOT NULL,
    recorded_by text NOT NULL,
    recorded_at bigint NOT NULL
);


--
-- Name: idempotency_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.idempotency_keys (
    caller text NOT NULL,
    name text NOT NULL,
    store_id text NOT NULL,
    sku text NOT NULL,
    request text NOT NULL,
    reference text NOT NULL
);


--
-- Name: locks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.locks (
    name text NOT NULL
);


--
-- Name: orders; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orders (
    number bigint NOT NULL,
    reference text NOT NULL,
    store_id text NOT NULL,
    sku text NOT NULL,
    store_name text,
    product_name text,
    quantity bigint NOT NULL,
    caller text NOT NULL,
    reason text,
    plan text,
    held_because text,
    background text NOT NULL,
    created_at bigint NOT NULL,
    state text NOT NULL,
    status text NOT NULL,
    order_id text,
    history text NOT NULL,
    changed_at bigint NOT NULL,
    sent_at bigint,
    send_deadline bigint,
    accepted_at bigint,
    expected_delivery bigint,
    checked_at bigint,
    received text NOT NULL,
    written_off_at bigint
);


--
-- Name: orders_number_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.orders_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: orders_number_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.orders_number_seq OWNED BY public.orders.number;


--
-- Name: pause; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pause (
    id bigint NOT NULL,
    paused_by text NOT NULL,
    paused_at bigint NOT NULL,
    note text
);


--
-- Name: steps; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.steps (
    number bigint NOT NULL,
    at bigint NOT NULL,
    trace_id text NOT NULL,
    caller text NOT NULL,
    action text NOT NULL,
    reason text,
    outcome text NOT NULL,
    store_id text,
    sku text,
    reference text,
    text text NOT NULL
);


--
-- Name: steps_number_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.steps_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: steps_number_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.steps_number_seq OWNED BY public.steps.number;


--
-- Name: claims number; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.claims ALTER COLUMN number SET DEFAULT nextval('public.claims_number_seq'::regclass);


--
-- Name: orders number; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orders ALTER COLUMN number SET DEFAULT nextval('public.orders_number_seq'::regclass);


--
-- Name: steps number; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.steps ALTER COLUMN number SET DEFAULT nextval('public.steps_number_seq'::regclass);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'orders and steps', '2026-12-26 19:38:31.846835+00', true, '\xdfc4a74817a7d024c24558b3a8adfcac25d87f6427d6ae0e3bfff9b5dffef9b398a12fa0d73a44187e43b56971e62078', 27114090);
INSERT INTO public._sqlx_migrations VALUES (2, 'deliveries and claims', '2026-12-26 19:38:31.874589+00', true, '\x2a878b1d0b427bb2f57d430968ca2fad4d590c6a0ab88486139a68483642b4af6e912c4288ab4682e7a881c28db9c108', 14044285);


--
-- Data for Name: claims; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.claims VALUES (1, '47', '8847291', 'Praha Vinohrady', 'Madeta butter 250g', 'S-1', 'Madeta', 'DL 2026/001', 'short', 'KR-E707VQ94VN14', '{"kind":"short","sku":"8847291","order_id":"R-1056","reference":"KR-E707VQ94VN14","expected":20,"delivered":12,"difference":-8,"suggested_action":"Ask the supplier to deliver the remaining 8, or for a credit."}', 1798313912904, NULL, NULL, NULL);
INSERT INTO public.claims VALUES (2, '47', '8847291', 'Praha Vinohrady', 'Madeta butter 250g', 'S-1', 'Madeta', 'DL 2026/001', 'price', 'KR-E707VQ94VN14', '{"kind":"price","sku":"8847291","order_id":"R-1056","reference":"KR-E707VQ94VN14","expected":12,"delivered":12,"difference":0,"expected_price":42.9,"unit_price":49.9,"suggested_action":"Ask for a credit of 7 a unit, or update unit_cost if 49.9 was agreed."}', 1798313912905, NULL, NULL, NULL);
INSERT INTO public.claims VALUES (3, '47', '8847292', 'Praha Vinohrady', 'Český ráj Máslo Klasik 250g', 'S-11', 'Český ráj', 'DL 2026/001', 'not_ordered', NULL, '{"kind":"not_ordered","sku":"8847292","expected":0,"delivered":2.5,"difference":2.5,"suggested_action":"No open order is known for these 2.5. Check the SKU, and whether someone ordered directly in StoreLink; if not, return them or agree to keep them."}', 1798313912905, NULL, NULL, NULL);
INSERT INTO public.claims VALUES (4, '16', '8847291', 'Liberec Pavlovice', 'Madeta butter 250g', 'S-1', 'Madeta', 'DL 2026/002', 'short', 'KR-8MQWZXBPVWRQ', '{"kind":"short","sku":"8847291","order_id":"R-1053","reference":"KR-8MQWZXBPVWRQ","expected":20,"delivered":15,"difference":-5,"suggested_action":"Ask the supplier to deliver the remaining 5, or for a credit."}', 1798313912921, 'dairy-buyer', 1798313912980, 'credit note received');
INSERT INTO public.claims VALUES (5, '17', '8847291', 'Liberec Centrum II', 'Madeta butter 250g', 'S-1', 'Madeta', 'DL 2026/003', 'over', 'KR-1KNKRSC2WPHG', '{"kind":"over","sku":"8847291","order_id":"R-1054","reference":"KR-1KNKRSC2WPHG","expected":20,"delivered":24,"difference":4,"suggested_action":"Return the extra 4, or agree with the supplier to keep and pay."}', 1798313912936, 'dairy-buyer', 1798313913030, 'kept the extra units');


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deliveries VALUES ('47', 'DL2026/001', 'DL 2026/001', '8847291		49.9	12
8847292			2.5
', '{"matching":{"matches":[{"reference":"KR-E707VQ94VN14","order_id":"R-1056","sku":"8847291","quantity":12,"outstanding":20,"order_open":true}],"discrepancies":[{"kind":"short","sku":"8847291","order_id":"R-1056","reference":"KR-E707VQ94VN14","expected":20,"delivered":12,"difference":-8,"suggested_action":"Ask the supplier to deliver the remaining 8, or for a credit."},{"kind":"price","sku":"8847291","order_id":"R-1056","reference":"KR-E707VQ94VN14","expected":12,"delivered":12,"difference":0,"expected_price":42.9,"unit_price":49.9,"suggested_action":"Ask for a credit of 7 a unit, or update unit_cost if 49.9 was agreed."},{"kind":"not_ordered","sku":"8847292","expected":0,"delivered":2.5,"difference":2.5,"suggested_action":"No open order is known for these 2.5. Check the SKU, and whether someone ordered directly in StoreLink; if not, return them or agree to keep them."}],"ambiguous":[]},"warnings":["Units that are over or not ordered count towards no order, so suggested quantities do not allow for them until the store books them in StoreLink."]}', 'desk-agent', 1798313912893);
INSERT INTO public.deliveries VALUES ('16', 'DL2026/002', 'DL 2026/002', '8847291			15
', '{"matching":{"matches":[{"reference":"KR-8MQWZXBPVWRQ","order_id":"R-1053","sku":"8847291","quantity":15,"outstanding":20,"order_open":true}],"discrepancies":[{"kind":"short","sku":"8847291","order_id":"R-1053","reference":"KR-8MQWZXBPVWRQ","expected":20,"delivered":15,"difference":-5,"suggested_action":"Ask the supplier to deliver the remaining 5, or for a credit."}],"ambiguous":[]},"warnings":[]}', 'desk-agent', 1798313912920);
INSERT INTO public.deliveries VALUES ('17', 'DL2026/003', 'DL 2026/003', '8847291			24
', '{"matching":{"matches":[{"reference":"KR-1KNKRSC2WPHG","order_id":"R-1054","sku":"8847291","quantity":20,"outstanding":20,"order_open":true}],"discrepancies":[{"kind":"over","sku":"8847291","order_id":"R-1054","reference":"KR-1KNKRSC2WPHG","expected":20,"delivered":24,"difference":4,"suggested_action":"Return the extra 4, or agree with the supplier to keep and pay."}],"ambiguous":[]},"warnings":["Units that are over or not ordered count towards no order, so suggested quantities do not allow for them until the store books them in StoreLink."]}', 'desk-agent', 1798313912936);


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.idempotency_keys VALUES ('desk-agent', 'lost-reply', '5', '8847291', 'e89b42b4f36e7ac1aef520deaf49bb1ddd9773b7bde6869e80a7c6405f7cf757', 'KR-PAN9C1E2RDEF');
INSERT INTO public.idempotency_keys VALUES ('desk-agent', 'morning-plan', '16', '8847291', '66c40ca8b6ae2e4dd32cd636c7ecf7c352e581cb9f09a5cd435926f9af442171', 'KR-8MQWZXBPVWRQ');
INSERT INTO public.idempotency_keys VALUES ('desk-agent', 'morning-plan', '17', '8847291', '66c40ca8b6ae2e4dd32cd636c7ecf7c352e581cb9f09a5cd435926f9af442171', 'KR-1KNKRSC2WPHG');
INSERT INTO public.idempotency_keys VALUES ('desk-agent', 'morning-plan', '18', '8847291', '66c40ca8b6ae2e4dd32cd636c7ecf7c352e581cb9f09a5cd435926f9af442171', 'KR-E5KS5R76TQR2');
INSERT INTO public.idempotency_keys VALUES ('desk-agent', 'butter-47', '47', '8847291', 'd575c20d94aadf524fdd35f022fdecb44d912a5c8402a7a5dcda4d398ce45d17', 'KR-E707VQ94VN14');
INSERT INTO public.idempotency_keys VALUES ('prague-agent', 'butter-47', '102', '8847291', '79f5397f6e9b1fa42e48764924bc8c9ad7b0293bbee95c9124a6dcfcb6f4aac4', 'KR-FPBWN80504NN');


--
-- Data for Name: locks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.locks VALUES ('shelf 1 8847291');
INSERT INTO public.locks VALUES ('shelf 2 8847291');
INSERT INTO public.locks VALUES ('shelf 3 8847291');
INSERT INTO public.locks VALUES ('shelf 4 8847291');
INSERT INTO public.locks VALUES ('shelf 5 8847291');
INSERT INTO public.locks VALUES ('shelf 6 8847291');
INSERT INTO public.locks VALUES ('shelf 7 8847291');
INSERT INTO public.locks VALUES ('shelf 8 8847291');
INSERT INTO public.locks VALUES ('shelf 9 8847291');
INSERT INTO public.locks VALUES ('shelf 10 8847291');
INSERT INTO public.locks VALUES ('shelf 11 8847291');
INSERT INTO public.locks VALUES ('shelf 12 8847291');
INSERT INTO public.locks VALUES ('shelf 13 8847291');
INSERT INTO public.locks VALUES ('shelf 14 8847291');
INSERT INTO public.locks VALUES ('shelf 15 8847291');
INSERT INTO public.locks VALUES ('order 15 R-1052');
INSERT INTO public.locks VALUES ('shelf 18 8847291');
INSERT INTO public.locks VALUES ('caller desk-agent');
INSERT INTO public.locks VALUES ('caller prague-agent');
INSERT INTO public.locks VALUES ('shelf 102 8847291');
INSERT INTO public.locks VALUES ('deliveries 47');
INSERT INTO public.locks VALUES ('shelf 47 8847291');
INSERT INTO public.locks VALUES ('shelf 47 8847292');
INSERT INTO public.locks VALUES ('deliveries 16');
INSERT INTO public.locks VALUES ('deliveries 17');
INSERT INTO public.locks VALUES ('shelf 17 8847291');
INSERT INTO public.locks VALUES ('claim 4');
INSERT INTO public.locks VALUES ('shelf 16 8847291');
INSERT INTO public.locks VALUES ('claim 5');
INSERT INTO public.locks VALUES ('pause');


--
-- Data for Name: orders; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orders VALUES (1, 'KR-GFW59TS7NNMZ', '1', '8847291', 'Plzeň Bory', 'Madeta butter 250g', 300, 'desk-agent', 'Butter will run out before the next delivery.', NULL, 'It is above the limit of 100 units per order.', '{"figures":{"on_hand":55,"sold_last_24h":11,"at":"2026-12-25T18:38:31.827833211Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798223911904, 'pending_approval', 'pending_approval', NULL, '[{"at":"2026-12-25T18:38:31.916190616Z","status":"pending_approval","by":"desk-agent","note":"It is above the limit of 100 units per order."}]', 1798223911916, NULL, NULL, NULL, NULL, NULL, '0', NULL);
INSERT INTO public.orders VALUES (2, 'KR-M1MDYDHJS58Y', '2', '8847291', 'Plzeň Slovany', 'Madeta butter 250g', 200, 'desk-agent', 'Butter will run out before the next delivery.', NULL, 'It is above the limit of 100 units per order.', '{"figures":{"on_hand":54,"sold_last_24h":12,"at":"2026-12-26T19:38:32.037269561Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912043, 'pending_approval', 'pending_approval', NULL, '[{"at":"2026-12-26T19:38:32.051447825Z","status":"pending_approval","by":"desk-agent","note":"It is above the limit of 100 units per order."}]', 1798313912051, NULL, NULL, NULL, NULL, NULL, '0', NULL);
INSERT INTO public.orders VALUES (3, 'KR-WZ58NTXQACNF', '3', '8847291', 'Plzeň Doubravka', 'Madeta butter 250g', 150, 'desk-agent', 'Butter will run out before the next delivery.', NULL, 'It is above the limit of 100 units per order.', '{"figures":{"on_hand":75,"sold_last_24h":6,"at":"2026-12-26T19:38:32.062344088Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912067, 'declined', 'declined', NULL, '[{"at":"2026-12-26T19:38:32.069835991Z","status":"pending_approval","by":"desk-agent","note":"It is above the limit of 100 units per order."},{"at":"2026-12-26T19:38:32.11265998Z","status":"declined","by":"dairy-buyer","note":"Their note: \"the promotion''s off\"."}]', 1798313912112, NULL, NULL, NULL, NULL, NULL, '0', NULL);
INSERT INTO public.orders VALUES (4, 'KR-0WTCWGG51VAQ', '4', '8847291', 'Plzeň Lochotín', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":73,"sold_last_24h":14,"at":"2026-12-26T19:38:32.128374671Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912134, 'failed', 'failed', NULL, '[{"at":"2026-12-26T19:38:32.136335147Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.148314368Z","status":"failed","by":"gateway","note":"StoreLink turned the request down. Check the product and the store in StoreLink."}]', 1798313912148, 1798313912136, 1798313921136, NULL, NULL, NULL, '0', NULL);
INSERT INTO public.orders VALUES (5, 'KR-PAN9C1E2RDEF', '5', '8847291', 'Plzeň Skvrňany', 'Madeta butter 250g', 10, 'desk-agent', NULL, NULL, NULL, '{"figures":{"on_hand":109,"sold_last_24h":5,"at":"2026-12-26T19:38:32.15540751Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912159, 'unconfirmed', 'unconfirmed', NULL, '[{"at":"2026-12-26T19:38:32.163794117Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.168641788Z","status":"unconfirmed","by":"gateway","note":"The connection to StoreLink broke."}]', 1798313912168, 1798313912163, 1798313921163, NULL, NULL, NULL, '0', NULL);
INSERT INTO public.orders VALUES (6, 'KR-B9M6GW69N6XN', '6', '8847291', 'Plzeň Bolevec', 'Madeta butter 250g', 10, 'desk-agent', NULL, NULL, NULL, '{"figures":{"on_hand":61,"sold_last_24h":12,"at":"2026-12-26T19:38:32.175713859Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912180, 'sending', 'unconfirmed', NULL, '[{"at":"2026-12-26T19:38:32.181780674Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."}]', 1798313912181, 1798313912181, 1798313921181, NULL, NULL, NULL, '0', NULL);
INSERT INTO public.orders VALUES (7, 'KR-1X519RJDNV35', '7', '8847291', 'Plzeň Bory II', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":233,"sold_last_24h":7,"at":"2026-12-26T19:38:32.299893251Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912319, 'open', 'confirmed', 'R-1044', '[{"at":"2026-12-26T19:38:32.324703051Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.331449932Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.341248201Z","status":"confirmed","by":"StoreLink","note":null}]', 1798313912341, 1798313912324, 1798313921324, 1798313912331, 1798486712000, 1798313912341, '0', NULL);
INSERT INTO public.orders VALUES (8, 'KR-Z5DS5AFBNXWN', '8', '8847291', 'Plzeň Slovany II', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":71,"sold_last_24h":18,"at":"2026-12-26T19:38:32.351772319Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912358, 'open', 'shipped', 'R-1045', '[{"at":"2026-12-26T19:38:32.361219855Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.372333205Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.381607594Z","status":"shipped","by":"StoreLink","note":null}]', 1798313912381, 1798313912361, 1798313921361, 1798313912372, 1798486712000, 1798313912381, '0', NULL);
INSERT INTO public.orders VALUES (9, 'KR-F7T2WYHVJDAE', '9', '8847291', 'Plzeň Doubravka II', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":73,"sold_last_24h":10,"at":"2026-12-26T19:38:32.385625107Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912389, 'delivered', 'delivered', 'R-1046', '[{"at":"2026-12-26T19:38:32.392276867Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.404119621Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.417041801Z","status":"delivered","by":"StoreLink","note":null}]', 1798313912417, 1798313912392, 1798313921392, 1798313912404, 1798486712000, 1798313912417, '0', NULL);
INSERT INTO public.orders VALUES (10, 'KR-2D2CVQ75W7JT', '10', '8847291', 'Plzeň Lochotín II', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":92,"sold_last_24h":24,"at":"2026-12-26T19:38:32.422034257Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912428, 'cancelled', 'cancelled', 'R-1047', '[{"at":"2026-12-26T19:38:32.431408664Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.439448137Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.449308132Z","status":"cancelled","by":"StoreLink","note":null}]', 1798313912449, 1798313912431, 1798313921431, 1798313912439, 1798486712000, 1798313912449, '0', NULL);
INSERT INTO public.orders VALUES (11, 'KR-YMMAK536P0JY', '11', '8847291', 'Plzeň Skvrňany II', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":64,"sold_last_24h":6,"at":"2026-12-26T19:38:32.454726047Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912460, 'open', 'awaiting_pick', 'R-1048', '[{"at":"2026-12-26T19:38:32.46270495Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.468958987Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.477760286Z","status":"awaiting_pick","by":"StoreLink","note":null}]', 1798313912477, 1798313912462, 1798313921462, 1798313912468, 1798486712000, 1798313912477, '0', NULL);
INSERT INTO public.orders VALUES (12, 'KR-02KCFNEEHVDM', '12', '8847291', 'Plzeň Bolevec II', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":60,"sold_last_24h":8,"at":"2026-12-26T19:38:32.481544584Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912485, 'open', 'canceled', 'R-1049', '[{"at":"2026-12-26T19:38:32.487214021Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.491507092Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.498688064Z","status":"canceled","by":"StoreLink","note":null}]', 1798313912498, 1798313912487, 1798313921487, 1798313912491, 1798486712000, 1798313912498, '0', NULL);
INSERT INTO public.orders VALUES (13, 'KR-V48988NHZVK7', '13', '8847291', 'Liberec Centrum', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":73,"sold_last_24h":20,"at":"2026-12-26T19:38:32.502471351Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912506, 'open', 'rejected', 'R-1050', '[{"at":"2026-12-26T19:38:32.507838701Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.512125312Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.519392322Z","status":"rejected","by":"StoreLink","note":null}]', 1798313912519, 1798313912507, 1798313921507, 1798313912512, 1798486712000, 1798313912519, '0', NULL);
INSERT INTO public.orders VALUES (14, 'KR-YXF8FJ522HMH', '14', '8847291', 'Liberec Rochlice', 'Madeta butter 250g', 120, 'desk-agent', 'Butter will run out before the next delivery.', NULL, 'It is above the limit of 100 units per order.', '{"figures":{"on_hand":3,"sold_last_24h":22,"at":"2026-12-26T19:38:32.523989953Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912528, 'open', 'submitted', 'R-1051', '[{"at":"2026-12-26T19:38:32.52968679Z","status":"pending_approval","by":"desk-agent","note":"It is above the limit of 100 units per order."},{"at":"2026-12-26T19:38:32.569671258Z","status":"unconfirmed","by":"dairy-buyer","note":"Approved, and being sent."},{"at":"2026-12-26T19:38:32.576988593Z","status":"submitted","by":"StoreLink","note":null}]', 1798313912576, 1798313912569, 1798313921569, 1798313912576, 1798486712000, 1798313912576, '0', NULL);
INSERT INTO public.orders VALUES (15, 'KR-D1TXGTDDQBH1', '15', '8847291', 'Liberec Ruprechtice', 'Madeta butter 250g', 10, 'desk-agent', 'Butter will run out before the next delivery.', NULL, NULL, '{"figures":{"on_hand":134,"sold_last_24h":9,"at":"2026-12-26T19:38:32.589549233Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912596, 'open', 'submitted', 'R-1052', '[{"at":"2026-12-26T19:38:32.598144969Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.603390158Z","status":"unconfirmed","by":"gateway","note":"The connection to StoreLink broke."},{"at":"2026-12-26T19:38:32.64803834Z","status":"submitted","by":"dairy-buyer","note":null}]', 1798313912648, 1798313912598, 1798313921598, 1798313912648, 1798486712000, 1798313912648, '0', NULL);
INSERT INTO public.orders VALUES (16, 'KR-8MQWZXBPVWRQ', '16', '8847291', 'Liberec Pavlovice', 'Madeta butter 250g', 20, 'desk-agent', 'The morning review.', 'KR-E9XNGCZTT85D', NULL, '{"figures":{"on_hand":80,"sold_last_24h":27,"at":"2026-12-26T19:38:32.665240818Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912675, 'open', 'submitted', 'R-1053', '[{"at":"2026-12-26T19:38:32.689766087Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.69917779Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.920317343Z","status":"submitted","by":"desk-agent","note":"Delivery DL 2026/002 brought 15."},{"at":"2026-12-26T19:38:32.980881344Z","status":"submitted","by":"dairy-buyer","note":"The remaining 5 will not come."}]', 1798313912699, 1798313912689, 1798313921689, 1798313912699, 1798486712000, NULL, '15', 1798313912980);
INSERT INTO public.orders VALUES (18, 'KR-E5KS5R76TQR2', '18', '8847291', 'Liberec Rochlice II', 'Madeta butter 250g', 20, 'desk-agent', 'The morning review.', 'KR-E9XNGCZTT85D', NULL, '{"figures":{"on_hand":151,"sold_last_24h":10,"at":"2026-12-26T19:38:32.668988401Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912682, 'open', 'submitted', 'R-1055', '[{"at":"2026-12-26T19:38:32.711227104Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.717048636Z","status":"submitted","by":"StoreLink","note":null}]', 1798313912717, 1798313912711, 1798313921711, 1798313912717, 1798486712000, 1798313912717, '0', NULL);
INSERT INTO public.orders VALUES (20, 'KR-FPBWN80504NN', '102', '8847291', 'Brno Královo Pole', 'Madeta butter 250g', 30, 'prague-agent', NULL, NULL, NULL, '{"figures":{"on_hand":12,"sold_last_24h":14,"at":"2026-12-26T19:38:32.814227851Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912835, 'open', 'submitted', 'R-1057', '[{"at":"2026-12-26T19:38:32.843104568Z","status":"unconfirmed","by":"prague-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.850300303Z","status":"submitted","by":"StoreLink","note":null}]', 1798313912850, 1798313912843, 1798313921843, 1798313912850, 1798486712000, 1798313912850, '0', NULL);
INSERT INTO public.orders VALUES (19, 'KR-E707VQ94VN14', '47', '8847291', 'Praha Vinohrady', 'Madeta butter 250g', 20, 'desk-agent', '2 on hand, and 10 sold in 24 hours.', NULL, NULL, '{"figures":{"on_hand":2,"sold_last_24h":10,"at":"2026-12-26T19:38:32.722284021Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912727, 'open', 'submitted', 'R-1056', '[{"at":"2026-12-26T19:38:32.729337535Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.734626308Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.893692557Z","status":"submitted","by":"desk-agent","note":"Delivery DL 2026/001 brought 12."}]', 1798313912734, 1798313912729, 1798313921729, 1798313912734, 1798486712000, NULL, '12', NULL);
INSERT INTO public.orders VALUES (17, 'KR-1KNKRSC2WPHG', '17', '8847291', 'Liberec Centrum II', 'Madeta butter 250g', 20, 'desk-agent', 'The morning review.', 'KR-E9XNGCZTT85D', NULL, '{"figures":{"on_hand":87,"sold_last_24h":8,"at":"2026-12-26T19:38:32.665951679Z"},"supplier_id":"S-1","supplier_name":"Madeta","lead_time_days":2.0}', 1798313912679, 'open', 'submitted', 'R-1054', '[{"at":"2026-12-26T19:38:32.696110262Z","status":"unconfirmed","by":"desk-agent","note":"Being sent."},{"at":"2026-12-26T19:38:32.707517367Z","status":"submitted","by":"StoreLink","note":null},{"at":"2026-12-26T19:38:32.936232346Z","status":"submitted","by":"desk-agent","note":"Delivery DL 2026/003 brought 20."}]', 1798313912707, 1798313912696, 1798313921696, 1798313912707, 1798486712000, NULL, '20', NULL);


--
-- Data for Name: pause; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pause VALUES (1, 'dairy-buyer', 1798313913061, 'stocktake until noon');


--
-- Data for Name: steps; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.steps VALUES (1, 1798223911917, 'f7a221c2d5686c6215e1b9946fe28eed', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'pending_approval', '1', '8847291', 'KR-GFW59TS7NNMZ', 'Asked to order 300 × Madeta butter 250g for Plzeň Bory (store 1), which had 55 left and sold 11 in the last day. Why: "Butter will run out before the next delivery.". It waits for a buyer''s approval as KR-GFW59TS7NNMZ. It is above the limit of 100 units per order.');
INSERT INTO public.steps VALUES (2, 1798313912026, 'c24331fffaad9147cd84f5bfcdee155a', 'desk-agent', 'get_store_inventory_and_sales', 'Kontrola másla, "ráno"', 'ok', '47', '8847291', NULL, 'Checked Madeta butter 250g at Praha Vinohrady (store 47). Why: "Kontrola másla, "ráno"". It had 2 left and sold 10 in the last day: a gap of 8, so the risk of running out is high.');
INSERT INTO public.steps VALUES (3, 1798313912052, '90e19548e8345abb3ded26c6f8fadae0', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'pending_approval', '2', '8847291', 'KR-M1MDYDHJS58Y', 'Asked to order 200 × Madeta butter 250g for Plzeň Slovany (store 2), which had 54 left and sold 12 in the last day. Why: "Butter will run out before the next delivery.". It waits for a buyer''s approval as KR-M1MDYDHJS58Y. It is above the limit of 100 units per order.');
INSERT INTO public.steps VALUES (4, 1798313912070, 'd218304a00c4f58ffb2f3d562ffb106b', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'pending_approval', '3', '8847291', 'KR-WZ58NTXQACNF', 'Asked to order 150 × Madeta butter 250g for Plzeň Doubravka (store 3), which had 75 left and sold 6 in the last day. Why: "Butter will run out before the next delivery.". It waits for a buyer''s approval as KR-WZ58NTXQACNF. It is above the limit of 100 units per order.');
INSERT INTO public.steps VALUES (5, 1798313912113, '132d5a24d0160c5e1f057d4c6d06a1aa', 'dairy-buyer', 'decline_order', NULL, 'declined', '3', '8847291', 'KR-WZ58NTXQACNF', 'Reviewed the order of 150 × Madeta butter 250g for Plzeň Doubravka (store 3). dairy-buyer declined it, so it was not sent. Their note: "the promotion''s off".');
INSERT INTO public.steps VALUES (6, 1798313912136, 'ae0666064c4c5d5fc4be323441063742', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'failed', '4', '8847291', 'KR-0WTCWGG51VAQ', 'Tried to order 10 × Madeta butter 250g for Plzeň Lochotín (store 4), which had 73 left and sold 14 in the last day, but this step could not be completed. Why: "Butter will run out before the next delivery.". It was not placed. StoreLink turned the request down. Check the product and the store in StoreLink.');
INSERT INTO public.steps VALUES (7, 1798313912164, '0de4ed2df778076938efbf368a045bec', 'desk-agent', 'create_replenishment_order', NULL, 'unconfirmed', '5', '8847291', 'KR-PAN9C1E2RDEF', 'Sent an order of 10 × Madeta butter 250g for Plzeň Skvrňany (store 5), which had 109 left and sold 5 in the last day. StoreLink has not confirmed it, so it may or may not have been placed. It will not be sent again. A buyer needs to look for it in StoreLink and resolve KR-PAN9C1E2RDEF.');
INSERT INTO public.steps VALUES (8, 1798313912182, '8cbfd62df13aa9c085d3f405144d3f0f', 'desk-agent', 'create_replenishment_order', NULL, 'unconfirmed', '6', '8847291', 'KR-B9M6GW69N6XN', 'Sent an order of 10 × Madeta butter 250g for Plzeň Bolevec (store 6), which had 61 left and sold 12 in the last day. StoreLink has not confirmed it, so it may or may not have been placed. It will not be sent again. A buyer needs to look for it in StoreLink and resolve KR-B9M6GW69N6XN.');
INSERT INTO public.steps VALUES (9, 1798313912325, 'f11221906f0657349dffa954d549067c', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'submitted', '7', '8847291', 'KR-1X519RJDNV35', 'Ordered 10 × Madeta butter 250g for Plzeň Bory II (store 7), which had 233 left and sold 7 in the last day. Why: "Butter will run out before the next delivery.". StoreLink accepted it as order R-1044.');
INSERT INTO public.steps VALUES (10, 1798313912343, 'e5740f28898588efb6520c84569ecb69', 'desk-agent', 'get_replenishment_order_status', NULL, 'ok', '7', '8847291', 'KR-1X519RJDNV35', 'Checked on the order of 10 × Madeta butter 250g for Plzeň Bory II (store 7). StoreLink accepted it as order R-1044, and it is confirmed.');
INSERT INTO public.steps VALUES (11, 1798313912361, 'f0ef8e47ac0e23a4bc100fc09e00691b', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'submitted', '8', '8847291', 'KR-Z5DS5AFBNXWN', 'Ordered 10 × Madeta butter 250g for Plzeň Slovany II (store 8), which had 71 left and sold 18 in the last day. Why: "Butter will run out before the next delivery.". StoreLink accepted it as order R-1045.');
INSERT INTO public.steps VALUES (12, 1798313912382, '139eb7bbacaca29b2e05e331f2bad6b0', 'desk-agent', 'get_replenishment_order_status', NULL, 'ok', '8', '8847291', 'KR-Z5DS5AFBNXWN', 'Checked on the order of 10 × Madeta butter 250g for Plzeň Slovany II (store 8). StoreLink accepted it as order R-1045, and it is shipped.');
INSERT INTO public.steps VALUES (13, 1798313912392, '0fcf21436bb9a20106097cdfb968910b', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'submitted', '9', '8847291', 'KR-F7T2WYHVJDAE', 'Ordered 10 × Madeta butter 250g for Plzeň Doubravka II (store 9), which had 73 left and sold 10 in the last day. Why: "Butter will run out before the next delivery.". StoreLink accepted it as order R-1046.');
INSERT INTO public.steps VALUES (14, 1798313912418, '21b61f93fa68d0ead3a4b867a2bc9454', 'desk-agent', 'get_replenishment_order_status', NULL, 'ok', '9', '8847291', 'KR-F7T2WYHVJDAE', 'Checked on the order of 10 × Madeta butter 250g for Plzeň Doubravka II (store 9). StoreLink says that order R-1046 was delivered.');
INSERT INTO public.steps VALUES (15, 1798313912431, '8494079304463529b78e431a98627880', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'submitted', '10', '8847291', 'KR-2D2CVQ75W7JT', 'Ordered 10 × Madeta butter 250g for Plzeň Lochotín II (store 10), which had 92 left and sold 24 in the last day. Why: "Butter will run out before the next delivery.". StoreLink accepted it as order R-1047.');
INSERT INTO public.steps VALUES (16, 1798313912451, '4242a8b0980c813c0ada25c784c247e0', 'desk-agent', 'get_replenishment_order_status', NULL, 'ok', '10', '8847291', 'KR-2D2CVQ75W7JT', 'Checked on the order of 10 × Madeta butter 250g for Plzeň Lochotín II (store 10). StoreLink says that order R-1047 was cancelled.');
INSERT INTO public.steps VALUES (17, 1798313912463, 'c2232bf8b42026ad53cc8d286ef45213', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'submitted', '11', '8847291', 'KR-YMMAK536P0JY', 'Ordered 10 × Madeta butter 250g for Plzeň Skvrňany II (store 11), which had 64 left and sold 6 in the last day. Why: "Butter will run out before the next delivery.". StoreLink accepted it as order R-1048.');
INSERT INTO public.steps VALUES (18, 1798313912478, 'f85569d4cf6d3cd297788ebedafed3af', 'desk-agent', 'get_replenishment_order_status', NULL, 'ok', '11', '8847291', 'KR-YMMAK536P0JY', 'Checked on the order of 10 × Madeta butter 250g for Plzeň Skvrňany II (store 11). StoreLink accepted it as order R-1048, and it is awaiting_pick.');
INSERT INTO public.steps VALUES (20, 1798313912499, '4a29dfa0371c849a781bc70048ed76ef', 'desk-agent', 'get_replenishment_order_status', NULL, 'ok', '12', '8847291', 'KR-02KCFNEEHVDM', 'Checked on the order of 10 × Madeta butter 250g for Plzeň Bolevec II (store 12). StoreLink accepted it as order R-1049, and it is canceled.');
INSERT INTO public.steps VALUES (19, 1798313912487, '8f20d00d867dc2a2319af8b37acb1168', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'submitted', '12', '8847291', 'KR-02KCFNEEHVDM', 'Ordered 10 × Madeta butter 250g for Plzeň Bolevec II (store 12), which had 60 left and sold 8 in the last day. Why: "Butter will run out before the next delivery.". StoreLink accepted it as order R-1049.');
INSERT INTO public.steps VALUES (23, 1798313912530, 'a6e8297d394c33fb0fb3a50bc0282eda', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'pending_approval', '14', '8847291', 'KR-YXF8FJ522HMH', 'Asked to order 120 × Madeta butter 250g for Liberec Rochlice (store 14), which had 3 left and sold 22 in the last day. Why: "Butter will run out before the next delivery.". It waits for a buyer''s approval as KR-YXF8FJ522HMH. It is above the limit of 100 units per order.');
INSERT INTO public.steps VALUES (28, 1798313912697, '29295dc4525bbee883ad394e2f40591b', 'desk-agent', 'submit_replenishment_plan', 'The morning review.', 'submitted', '17', '8847291', 'KR-1KNKRSC2WPHG', 'Ordered 20 × Madeta butter 250g for Liberec Centrum II (store 17), which had 87 left and sold 8 in the last day. Why: "The morning review.". StoreLink accepted it as order R-1054.');
INSERT INTO public.steps VALUES (31, 1798313912729, 'f2678d62dc89743d26e759d486455572', 'desk-agent', 'create_replenishment_order', '2 on hand, and 10 sold in 24 hours.', 'submitted', '47', '8847291', 'KR-E707VQ94VN14', 'Ordered 20 × Madeta butter 250g for Praha Vinohrady (store 47), which had 2 left and sold 10 in the last day. Why: "2 on hand, and 10 sold in 24 hours.". StoreLink accepted it as order R-1056.');
INSERT INTO public.steps VALUES (34, 1798313912922, '4bfc0172ac72bcf3230c643277dac215', 'desk-agent', 'record_delivery', NULL, 'ok', '16', NULL, NULL, 'Recorded delivery DL 2026/002 to Liberec Pavlovice (store 16). It covers 1 order. Differences: 1 short. Opened 1 claim for a buyer. StoreLink''s stock was not changed.');
INSERT INTO public.steps VALUES (21, 1798313912508, '203c8b9550f847edb4134302158eb5ef', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'submitted', '13', '8847291', 'KR-V48988NHZVK7', 'Ordered 10 × Madeta butter 250g for Liberec Centrum (store 13), which had 73 left and sold 20 in the last day. Why: "Butter will run out before the next delivery.". StoreLink accepted it as order R-1050.');
INSERT INTO public.steps VALUES (25, 1798313912598, 'b0bf38d67fe9407fa372ded713ad89da', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'unconfirmed', '15', '8847291', 'KR-D1TXGTDDQBH1', 'Sent an order of 10 × Madeta butter 250g for Liberec Ruprechtice (store 15), which had 134 left and sold 9 in the last day. Why: "Butter will run out before the next delivery.". StoreLink has not confirmed it, so it may or may not have been placed. It will not be sent again. A buyer needs to look for it in StoreLink and resolve KR-D1TXGTDDQBH1.');
INSERT INTO public.steps VALUES (27, 1798313912690, '29295dc4525bbee883ad394e2f40591b', 'desk-agent', 'submit_replenishment_plan', 'The morning review.', 'submitted', '16', '8847291', 'KR-8MQWZXBPVWRQ', 'Ordered 20 × Madeta butter 250g for Liberec Pavlovice (store 16), which had 80 left and sold 27 in the last day. Why: "The morning review.". StoreLink accepted it as order R-1053.');
INSERT INTO public.steps VALUES (33, 1798313912907, '35d46758fe1c2400614e11f9b493e314', 'desk-agent', 'record_delivery', NULL, 'ok', '47', NULL, NULL, 'Recorded delivery DL 2026/001 to Praha Vinohrady (store 47). It covers 1 order. Differences: 1 at another price, 1 not ordered, 1 short. Opened 3 claims for a buyer. StoreLink''s stock was not changed.');
INSERT INTO public.steps VALUES (22, 1798313912520, 'aff7b7c424642dbef017a13e47d98595', 'desk-agent', 'get_replenishment_order_status', NULL, 'ok', '13', '8847291', 'KR-V48988NHZVK7', 'Checked on the order of 10 × Madeta butter 250g for Liberec Centrum (store 13). StoreLink accepted it as order R-1050, and it is rejected.');
INSERT INTO public.steps VALUES (24, 1798313912570, 'e0ec4d7ae83398c646114fa2136b4a8e', 'dairy-buyer', 'approve_order', NULL, 'submitted', '14', '8847291', 'KR-YXF8FJ522HMH', 'dairy-buyer approved the order of 120 × Madeta butter 250g for Liberec Rochlice (store 14), which had 3 left and sold 22 in the last day. StoreLink accepted it as order R-1051.');
INSERT INTO public.steps VALUES (26, 1798313912649, 'd84550e29cd2bd87a514552f957cda20', 'dairy-buyer', 'resolve_order', NULL, 'submitted', '15', '8847291', 'KR-D1TXGTDDQBH1', 'dairy-buyer looked in StoreLink for the unconfirmed order of 10 × Madeta butter 250g for Liberec Ruprechtice (store 15). StoreLink accepted it as order R-1052.');
INSERT INTO public.steps VALUES (29, 1798313912712, '29295dc4525bbee883ad394e2f40591b', 'desk-agent', 'submit_replenishment_plan', 'The morning review.', 'submitted', '18', '8847291', 'KR-E5KS5R76TQR2', 'Ordered 20 × Madeta butter 250g for Liberec Rochlice II (store 18), which had 151 left and sold 10 in the last day. Why: "The morning review.". StoreLink accepted it as order R-1055.');
INSERT INTO public.steps VALUES (30, 1798313912719, '29295dc4525bbee883ad394e2f40591b', 'desk-agent', 'submit_replenishment_plan', 'The morning review.', 'ok', NULL, NULL, NULL, 'Submitted a plan of 3 orders. Why: "The morning review.". In all: 3 submitted.');
INSERT INTO public.steps VALUES (32, 1798313912843, '6601e8657951c992ef2f63958484fe01', 'prague-agent', 'create_replenishment_order', NULL, 'submitted', '102', '8847291', 'KR-FPBWN80504NN', 'Ordered 30 × Madeta butter 250g for Brno Královo Pole (store 102), which had 12 left and sold 14 in the last day. StoreLink accepted it as order R-1057.');
INSERT INTO public.steps VALUES (35, 1798313912937, 'ad01ab4961de3540ac4dc1091cc1c6b1', 'desk-agent', 'record_delivery', NULL, 'ok', '17', NULL, NULL, 'Recorded delivery DL 2026/003 to Liberec Centrum II (store 17). It covers 1 order. Differences: 1 over. Opened 1 claim for a buyer. StoreLink''s stock was not changed.');
INSERT INTO public.steps VALUES (36, 1798313912983, 'a8ade981e679a27f34d56b180cc7d078', 'dairy-buyer', 'close_claim', NULL, 'ok', '16', '8847291', 'KR-8MQWZXBPVWRQ', 'dairy-buyer closed claim 4 (Madeta). Delivery DL 2026/002 to Liberec Pavlovice (store 16) brought 15 of 20 × Madeta butter 250g: 5 short (order R-1053). Their note: "credit note received". The remaining 5 no longer count as on order.');
INSERT INTO public.steps VALUES (37, 1798313913031, '848b174945fce86e10d038d534c613f9', 'dairy-buyer', 'close_claim', NULL, 'ok', '17', '8847291', 'KR-1KNKRSC2WPHG', 'dairy-buyer closed claim 5 (Madeta). Delivery DL 2026/003 to Liberec Centrum II (store 17) brought 24 × Madeta butter 250g where 20 were due: 4 too many (order R-1054). Their note: "kept the extra units".');
INSERT INTO public.steps VALUES (38, 1798313913080, 'b7114a221bcdae18fb96e33ca6ecc32a', 'dairy-buyer', 'pause_ordering', 'stocktake until noon', 'ok', NULL, NULL, NULL, 'dairy-buyer paused all ordering. Why: "stocktake until noon". Nothing is sent or queued.');
INSERT INTO public.steps VALUES (39, 1798313913121, '586c7666cf99151eec9f52e9cbdf4fec', 'desk-agent', 'create_replenishment_order', 'Butter will run out before the next delivery.', 'failed', '19', '8847291', NULL, 'Tried to order 10 of Madeta butter 250g for Liberec Ruprechtice II (store 19), but this step could not be completed. Why: "Butter will run out before the next delivery.". Ordering was paused by dairy-buyer ("stocktake until noon"). Nothing was sent or queued. Resume ordering when you are ready.');


--
-- Name: claims_number_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.claims_number_seq', 5, true);


--
-- Name: orders_number_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.orders_number_seq', 20, true);


--
-- Name: steps_number_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.steps_number_seq', 39, true);


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


--
-- Name: claims claims_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (number);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (store_id, document_key);


--
-- Name: idempotency_keys idempotency_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (caller, name, store_id, sku);


--
-- Name: locks locks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (name);


--
-- Name: orders orders_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (number);


--
-- Name: orders orders_reference_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_reference_key UNIQUE (reference);


--
-- Name: pause pause_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pause
    ADD CONSTRAINT pause_pkey PRIMARY KEY (id);


--
-- Name: steps steps_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (number);


--
-- Name: claims_by_order; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX claims_by_order ON public.claims USING btree (reference);


--
-- Name: failed_steps; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX failed_steps ON public.steps USING btree (number) WHERE (outcome = 'failed'::text);


--
-- Name: open_claims; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX open_claims ON public.claims USING btree (store_id) WHERE (closed_at IS NULL);


--
-- Name: orders_by_order_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orders_by_order_id ON public.orders USING btree (order_id);


--
-- Name: orders_by_sending; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orders_by_sending ON public.orders USING btree (sent_at, caller, state);


--
-- Name: orders_by_shelf; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orders_by_shelf ON public.orders USING btree (sku, store_id, state);


--
-- Name: orders_by_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orders_by_status ON public.orders USING btree (status, number);


--
-- Name: orders_by_store; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orders_by_store ON public.orders USING btree (store_id, number);


--
-- Name: orders_by_store_and_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orders_by_store_and_status ON public.orders USING btree (store_id, status, number);


--
-- Name: steps_by_caller; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX steps_by_caller ON public.steps USING btree (caller, number);


--
-- Name: steps_by_sku; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX steps_by_sku ON public.steps USING btree (sku, number);


--
-- Name: steps_by_store; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX steps_by_store ON public.steps USING btree (store_id, number);


--
-- Name: steps_by_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX steps_by_time ON public.steps USING btree (at);


--
-- Name: unfinished_orders; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX unfinished_orders ON public.orders USING btree (number) WHERE (state = ANY (ARRAY['pending_approval'::text, 'sending'::text, 'unconfirmed'::text, 'open'::text]));


--
-- Name: unfinished_orders_by_store; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX unfinished_orders_by_store ON public.orders USING btree (store_id, number) WHERE (state = ANY (ARRAY['pending_approval'::text, 'sending'::text, 'unconfirmed'::text, 'open'::text]));


--
-- PostgreSQL database dump complete
--


