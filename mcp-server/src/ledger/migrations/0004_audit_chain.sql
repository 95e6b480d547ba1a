-- The hash chain over the audit steps. The steps' own table does not change, so the previous version still runs.
-- Names in braces stand for what only one of the two databases has.

CREATE TABLE step_links (
    chain BIGINT NOT NULL,
    position BIGINT NOT NULL, -- 1, 2, 3 and so on in each chain, with no gap
    step BIGINT NOT NULL,
    kind TEXT NOT NULL, -- 'step', or 'outcome' for how the step's order ended
    digest TEXT NOT NULL,
    hash TEXT NOT NULL,
    outcome TEXT, -- these two are shown in place of the step's own
    text TEXT,
    PRIMARY KEY (chain, position)
) {clustered};
CREATE UNIQUE INDEX links_by_step ON step_links (step, kind);
CREATE INDEX failed_outcomes ON step_links (step) WHERE outcome = 'failed';

-- One row: the last step from before the chain. No step with a lower number may still be uncommitted.
CREATE TABLE seal (
    last_step BIGINT NOT NULL
);
{wait_for_steps}
INSERT INTO seal (last_step) SELECT COALESCE(MAX(number), 0) FROM steps;
