-- Rows are appended, never changed. `entry` is the audit entry that wrote the row, so any table
-- can be read as it stood at any entry, and `verify` can tell which write a changed row belongs to.
-- The first column of a table orders its rows within one entry.

CREATE TABLE format (version INTEGER NOT NULL);

CREATE TABLE audit (
    seq BIGINT NOT NULL,
    time VARCHAR NOT NULL,      -- ISO 8601, UTC
    author VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    detail VARCHAR NOT NULL,    -- JSON
    written VARCHAR NOT NULL,   -- JSON: for each table, its columns and the SHA-256 of the new rows
    hash VARCHAR NOT NULL       -- of the fields above and the previous entry's hash
);

CREATE TABLE sites (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    entry BIGINT NOT NULL
);

CREATE TABLE datasets (
    id BIGINT NOT NULL,
    site BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    channel VARCHAR NOT NULL,
    synthetic BOOLEAN NOT NULL,
    entry BIGINT NOT NULL
);

CREATE TABLE items (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    recording VARCHAR NOT NULL,
    position BIGINT NOT NULL,
    time_s DOUBLE,
    sha256 VARCHAR NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    video VARCHAR,              -- SHA-256 of the video that the frame was taken from
    entry BIGINT NOT NULL
);

-- An item's label is its row with the highest id.
CREATE TABLE labels (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    item BIGINT NOT NULL,
    label VARCHAR,              -- NULL takes the label away
    boxes VARCHAR,              -- JSON list of items.Box; NULL is "not drawn", [] is "nothing here"
    origin VARCHAR NOT NULL,    -- import, simulator, person
    entry BIGINT NOT NULL
);

-- An item's split is its row with the highest id.
CREATE TABLE splits (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    item BIGINT NOT NULL,
    split VARCHAR NOT NULL,
    brought BOOLEAN NOT NULL,   -- chosen by the user, and so kept when the dataset is split again
    entry BIGINT NOT NULL
);

CREATE TABLE masks (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    sha256 VARCHAR,             -- NULL takes the mask away
    entry BIGINT NOT NULL
);

CREATE TABLE runs (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    record VARCHAR NOT NULL,    -- JSON: runs.RunRecord
    entry BIGINT NOT NULL
);

CREATE TABLE evaluations (
    id BIGINT NOT NULL,
    run BIGINT NOT NULL,
    version BIGINT NOT NULL,    -- of the dataset
    report VARCHAR NOT NULL,    -- JSON
    entry BIGINT NOT NULL
);

CREATE TABLE scores (
    id BIGINT NOT NULL,
    evaluation BIGINT NOT NULL,
    item BIGINT NOT NULL,
    score DOUBLE NOT NULL,
    ms DOUBLE NOT NULL,
    peak_x DOUBLE,              -- the heatmap's highest point, as shares of width and height
    peak_y DOUBLE,
    entry BIGINT NOT NULL
);

-- The dataset as it stood at audit entry `as_of`.
CREATE MACRO frames(of_dataset, as_of) AS TABLE
SELECT items.*, labelled.label, labelled.boxes, labelled.origin, placed.split, placed.brought
FROM items
LEFT JOIN (
    FROM labels WHERE id IN (
        SELECT max(id) FROM labels WHERE dataset = of_dataset AND entry <= as_of GROUP BY item
    )
) AS labelled ON labelled.item = items.id
LEFT JOIN (
    FROM splits WHERE id IN (
        SELECT max(id) FROM splits WHERE dataset = of_dataset AND entry <= as_of GROUP BY item
    )
) AS placed ON placed.item = items.id
WHERE items.dataset = of_dataset AND items.entry <= as_of;
