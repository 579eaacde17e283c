-- Rows are appended, never changed. `entry` is the audit entry that wrote the row, so any table
-- can be read as it stood at any entry, and `verify` can tell which write a changed row belongs to.
-- The first column of a table orders its rows within one entry.
-- Running this file again brings a workspace of an earlier format up to date.

CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL);

CREATE TABLE IF NOT EXISTS audit (
    seq BIGINT NOT NULL,
    time VARCHAR NOT NULL,      -- ISO 8601, UTC
    author VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    detail VARCHAR NOT NULL,    -- JSON
    written VARCHAR NOT NULL,   -- JSON: for each table, its columns and the SHA-256 of the new rows
    hash VARCHAR NOT NULL       -- of the fields above and the previous entry's hash
);

CREATE TABLE IF NOT EXISTS sites (
    id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    entry BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS datasets (
    id BIGINT NOT NULL,
    site BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    channel VARCHAR NOT NULL,
    synthetic BOOLEAN NOT NULL,
    entry BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS items (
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

-- All that anyone said about an item. The macros `standing` and `labelled` say what holds.
CREATE TABLE IF NOT EXISTS labels (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    item BIGINT NOT NULL,
    act VARCHAR NOT NULL,       -- labels.Act
    label VARCHAR,
    boxes VARCHAR,              -- JSON list of items.Box; NULL is "not drawn", [] is "nothing here"
    x DOUBLE,                   -- where the object is, in pixels
    y DOUBLE,
    origin VARCHAR NOT NULL,    -- import, simulator, person, suggestion, interpolation, label-studio
    annotator VARCHAR,          -- NULL where no person is named: an import, the simulator
    run VARCHAR,                -- the run that suggested the label, or whose plot was in view
    comment VARCHAR,
    key VARCHAR,                -- the client's name for this stroke, stored once for an item
    undoes VARCHAR,             -- the key of the stroke that an `undo` takes back
    disputes BIGINT[],          -- earlier rows of other people that say something else
    entry BIGINT NOT NULL
);

-- How a dataset is to be labelled: its row with the highest id.
CREATE TABLE IF NOT EXISTS label_setups (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    setup VARCHAR NOT NULL,     -- JSON: label_setups.LabelSetup
    entry BIGINT NOT NULL
);

-- An item's split is its row with the highest id.
CREATE TABLE IF NOT EXISTS splits (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    item BIGINT NOT NULL,
    split VARCHAR NOT NULL,
    brought BOOLEAN NOT NULL,   -- chosen by the user, and so kept when the dataset is split again
    entry BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS masks (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    sha256 VARCHAR,             -- NULL takes the mask away
    entry BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS runs (
    id BIGINT NOT NULL,
    dataset BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    record VARCHAR NOT NULL,    -- JSON: runs.RunRecord
    entry BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS evaluations (
    id BIGINT NOT NULL,
    run BIGINT NOT NULL,
    version BIGINT NOT NULL,    -- of the dataset
    report VARCHAR NOT NULL,    -- JSON
    entry BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS scores (
    id BIGINT NOT NULL,
    evaluation BIGINT NOT NULL,
    item BIGINT NOT NULL,
    score DOUBLE NOT NULL,
    ms DOUBLE NOT NULL,
    peak_x DOUBLE,              -- the heatmap's highest point, as shares of width and height
    peak_y DOUBLE,
    entry BIGINT NOT NULL
);

-- Typed documents, such as a hazard or a sign-off. For each key, the row with the highest id holds.
CREATE TABLE IF NOT EXISTS records (
    id BIGINT NOT NULL,
    kind VARCHAR NOT NULL,
    dataset BIGINT,             -- NULL where it belongs to no dataset
    key VARCHAR NOT NULL,
    body VARCHAR,               -- JSON; NULL withdraws the key
    sha256 VARCHAR,             -- a file in the media store that it names
    teaches BOOLEAN NOT NULL,   -- whether models learn from it
    entry BIGINT NOT NULL
);

-- Items whose files were removed on request. They are gone from every version of their dataset.
CREATE TABLE IF NOT EXISTS erased (
    id BIGINT NOT NULL,
    item BIGINT NOT NULL,
    entry BIGINT NOT NULL
);

CREATE OR REPLACE VIEW present AS FROM items ANTI JOIN erased ON erased.item = items.id;

-- `among` is a JSON list of items, or NULL for all. With it, a look at a few costs little.
CREATE OR REPLACE MACRO is_among(item, among) AS
among IS NULL OR item IN (SELECT unnest(among::VARCHAR::BIGINT[]));

-- The rows of `labels` that had not been undone at audit entry `as_of`.
CREATE OR REPLACE MACRO said(of_dataset, as_of, among := NULL) AS TABLE
SELECT labels.* FROM labels
ANTI JOIN (
    SELECT item, undoes FROM labels WHERE dataset = of_dataset AND entry <= as_of AND act = 'undo'
) AS undone ON undone.item = labels.item AND undone.undoes = labels.key
WHERE dataset = of_dataset AND entry <= as_of AND is_among(item, among) AND act != 'undo';

-- Each person's last word on an item. A review sets aside all before it, and any person an import.
CREATE OR REPLACE MACRO standing(of_dataset, as_of, among := NULL) AS TABLE
WITH opinions AS (
    FROM said(of_dataset, as_of, among := among) WHERE act NOT IN ('skip', 'flag')
),
voices AS (
    SELECT item, annotator, max(id) AS last_word,
        max(id) FILTER (act IN ('accept', 'correct', 'return')) AS review
    FROM opinions GROUP BY item, annotator
),
heard AS (
    SELECT item, count(annotator) AS people, coalesce(max(review), 0) AS review
    FROM voices GROUP BY item
)
FROM labels WHERE id IN (
    SELECT last_word FROM voices JOIN heard USING (item)
    WHERE last_word >= heard.review AND (annotator IS NOT NULL OR people = 0)
);

-- What holds for each item. One in doubt has no label, so nothing learns from it.
CREATE OR REPLACE MACRO labelled(of_dataset, as_of, among := NULL) AS TABLE
WITH words AS (FROM standing(of_dataset, as_of, among := among)),
clashing AS (
    SELECT item FROM (SELECT item, unnest(disputes) AS other FROM words WHERE disputes IS NOT NULL)
    WHERE other IN (SELECT id FROM words)
),
merged AS (
    SELECT item, arg_max(label, rank) AS label, arg_max(boxes, rank) AS boxes,
        arg_max(x, rank) AS x, arg_max(y, rank) AS y, arg_max(origin, id) AS origin,
        CASE
            WHEN item IN (FROM clashing) THEN 'clash'
            WHEN bool_or(act = 'unsure') THEN 'unsure'
            WHEN arg_max(act, id) = 'return' THEN 'returned'
        END AS doubt
    -- A `return` carries the label that it sends back, which counts for nothing.
    FROM (SELECT *, if(act = 'return', NULL, id) AS rank FROM words) GROUP BY item
)
SELECT item, origin, doubt,
    if(doubt IS NULL, label, NULL) AS label, if(doubt IS NULL, boxes, NULL) AS boxes,
    if(doubt IS NULL, x, NULL) AS x, if(doubt IS NULL, y, NULL) AS y
FROM merged;

-- The dataset as it stood at audit entry `as_of`.
CREATE OR REPLACE MACRO frames(of_dataset, as_of, among := NULL) AS TABLE
SELECT items.*, held.label, held.boxes, held.origin, placed.split, placed.brought,
    held.x, held.y, held.doubt
FROM present AS items
LEFT JOIN labelled(of_dataset, as_of, among := among) AS held ON held.item = items.id
LEFT JOIN (
    FROM splits WHERE id IN (
        SELECT max(id) FROM splits
        WHERE dataset = of_dataset AND entry <= as_of AND is_among(item, among) GROUP BY item
    )
) AS placed ON placed.item = items.id
WHERE items.dataset = of_dataset AND items.entry <= as_of AND is_among(items.id, among);
