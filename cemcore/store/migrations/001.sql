-- The tables are described in docs/tables.md.
CREATE SCHEMA signals;
CREATE SEQUENCE case_ids;

CREATE TABLE cases (
    id INTEGER NOT NULL, name TEXT NOT NULL, well TEXT NOT NULL, depth_unit TEXT NOT NULL, simulated BOOLEAN NOT NULL,
    revision INTEGER NOT NULL, archived BOOLEAN NOT NULL
);
CREATE TABLE channels (
    case_id INTEGER NOT NULL, position INTEGER NOT NULL, name TEXT NOT NULL, role TEXT, unit TEXT NOT NULL,
    source TEXT, signal_table TEXT NOT NULL, rows INTEGER NOT NULL, width INTEGER NOT NULL, nulls BIGINT NOT NULL,
    low DOUBLE NOT NULL, high DOUBLE NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL
);
CREATE TABLE settings (
    case_id INTEGER NOT NULL, position INTEGER NOT NULL, key TEXT NOT NULL, value DOUBLE NOT NULL, origin TEXT NOT NULL,
    top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL
);
CREATE TABLE findings (case_id INTEGER NOT NULL, "where" TEXT NOT NULL, what TEXT NOT NULL, action TEXT NOT NULL);
CREATE TABLE files (case_id INTEGER NOT NULL, name TEXT NOT NULL, sha256 TEXT NOT NULL);
CREATE VIEW shifts AS
    SELECT case_id, replace(key, '_shift_m', '') AS source, arg_max(value, position) AS shift_m
    FROM settings WHERE ends_with(key, '_shift_m') GROUP BY ALL;

CREATE TABLE feature_sets (case_id INTEGER NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL);
CREATE TABLE feature_names (case_id INTEGER NOT NULL, feature_set TEXT NOT NULL, source TEXT NOT NULL, names TEXT[]);
CREATE TABLE feature_rows (
    case_id INTEGER NOT NULL, feature_set TEXT NOT NULL, source TEXT NOT NULL, top_m INTEGER NOT NULL, reason TEXT,
    vector FLOAT[]
);
CREATE VIEW features AS
    SELECT case_id, feature_set, source, top_m, reason, unnest(names) AS feature, unnest(vector) AS value
    FROM feature_rows JOIN feature_names USING (case_id, feature_set, source);
CREATE TABLE reference_values (
    case_id INTEGER NOT NULL, feature_set TEXT NOT NULL, title TEXT NOT NULL, value DOUBLE, unit TEXT NOT NULL,
    origin TEXT NOT NULL, note TEXT NOT NULL
);
CREATE TABLE detections (
    case_id INTEGER NOT NULL, feature_set TEXT NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL,
    cause TEXT NOT NULL, confidence DOUBLE NOT NULL, evidence TEXT NOT NULL
);

CREATE TABLE scales (
    name TEXT NOT NULL, classes TEXT[] NOT NULL, colours TEXT[] NOT NULL, bond_cutoffs DOUBLE[] NOT NULL,
    coverage_cutoffs DOUBLE[] NOT NULL, isolates_from INTEGER NOT NULL
);
CREATE TABLE causes (name TEXT NOT NULL, title TEXT NOT NULL, colour TEXT NOT NULL, meaning TEXT NOT NULL);

CREATE TABLE edits (
    id INTEGER NOT NULL, time TIMESTAMP NOT NULL, author TEXT NOT NULL, summary TEXT NOT NULL, token TEXT,
    undoes INTEGER, redoes INTEGER
);
CREATE VIEW undone_edits AS
    SELECT coalesce(undoes, redoes) AS edit FROM edits WHERE coalesce(undoes, redoes) IS NOT NULL
    GROUP BY ALL HAVING arg_max(undoes IS NOT NULL, id);
CREATE TABLE label_events (
    edit INTEGER NOT NULL, position INTEGER NOT NULL, case_id INTEGER NOT NULL, scale TEXT NOT NULL,
    top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL, source TEXT NOT NULL, label TINYINT NOT NULL, author TEXT NOT NULL,
    blind BOOLEAN NOT NULL, unsure BOOLEAN NOT NULL, assisted BOOLEAN NOT NULL
);
CREATE VIEW label_history AS
    SELECT label_events.* REPLACE (
        round(top_m + coalesce(shift_m, 0), 9) AS top_m, round(bottom_m + coalesce(shift_m, 0), 9) AS bottom_m
    )
    FROM label_events LEFT JOIN shifts USING (case_id, source) WHERE bottom_m - top_m > 1e-8;
CREATE VIEW labels AS FROM label_history ANTI JOIN undone_edits USING (edit);
CREATE TABLE tag_events (
    edit INTEGER NOT NULL, case_id INTEGER NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL,
    cause TEXT NOT NULL, note TEXT NOT NULL
);
CREATE VIEW tags AS
    SELECT tag_events.*, author, time
    FROM tag_events JOIN edits ON edits.id = edit ANTI JOIN undone_edits USING (edit);

CREATE TABLE runs (
    id INTEGER NOT NULL, time TIMESTAMP NOT NULL, method TEXT NOT NULL, scale TEXT NOT NULL, seed BIGINT NOT NULL,
    blind_only BOOLEAN NOT NULL, label_revision INTEGER NOT NULL, versions TEXT NOT NULL, notes TEXT[] NOT NULL
);
CREATE TABLE run_cases (run INTEGER NOT NULL, case_id INTEGER NOT NULL, name TEXT NOT NULL, revision INTEGER NOT NULL);
CREATE VIEW run_case_names AS
    SELECT run, case_id, run_cases.revision, coalesce(cases.name, run_cases.name || ' (deleted)') AS name
    FROM run_cases LEFT JOIN cases ON cases.id = case_id;
CREATE TABLE predictions (
    run INTEGER NOT NULL, case_id INTEGER NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, train_id INTEGER,
    main BOOLEAN NOT NULL, label TINYINT, top_m INTEGER NOT NULL, predicted TINYINT, confidence FLOAT, reason TEXT,
    evidence TEXT
);
CREATE TABLE scores (
    run INTEGER NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, train_id INTEGER, case_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    err DOUBLE, err_low DOUBLE, err_high DOUBLE,
    err_normalized DOUBLE, err_normalized_low DOUBLE, err_normalized_high DOUBLE,
    exact DOUBLE, exact_low DOUBLE, exact_high DOUBLE,
    within_one DOUBLE, within_one_low DOUBLE, within_one_high DOUBLE,
    balanced DOUBLE, balanced_low DOUBLE, balanced_high DOUBLE,
    false_good DOUBLE, false_good_low DOUBLE, false_good_high DOUBLE,
    confusion INTEGER[], key BIGINT
);
CREATE TABLE run_inputs (run INTEGER NOT NULL, case_id INTEGER NOT NULL, source TEXT NOT NULL, digest TEXT NOT NULL, model TEXT);
CREATE TABLE models (key TEXT NOT NULL, name TEXT NOT NULL, shape INTEGER[] NOT NULL, numbers DOUBLE[] NOT NULL);

CREATE TABLE zones (
    case_id INTEGER NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL, name TEXT NOT NULL,
    purpose TEXT NOT NULL, criticality TEXT NOT NULL, reported TEXT
);
CREATE TABLE isolation_rule (continuous_m DOUBLE NOT NULL, cumulative_m DOUBLE NOT NULL);

CREATE TABLE analyses (case_id INTEGER NOT NULL, kind TEXT NOT NULL, revision INTEGER NOT NULL, facts TEXT NOT NULL);
CREATE TABLE analysis_curves (case_id INTEGER NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, numbers DOUBLE[] NOT NULL);
CREATE TABLE rejected_outliers (
    case_id INTEGER NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL, author TEXT NOT NULL, time TIMESTAMP NOT NULL
);
CREATE TABLE reliability (
    run INTEGER NOT NULL, source TEXT NOT NULL, grades TEXT NOT NULL, version INTEGER NOT NULL, facts TEXT NOT NULL
);

CREATE TABLE team_scale (name TEXT NOT NULL);
