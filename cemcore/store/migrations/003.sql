ALTER TABLE reference_values ADD COLUMN key TEXT;
ALTER TABLE reference_values ADD COLUMN low DOUBLE;
ALTER TABLE reference_values ADD COLUMN high DOUBLE;
ALTER TABLE reference_values ADD COLUMN top_m DOUBLE DEFAULT '-infinity';
ALTER TABLE reference_values ADD COLUMN bottom_m DOUBLE DEFAULT 'infinity';
UPDATE reference_values SET key = CASE title
    WHEN 'Free-pipe amplitude' THEN 'free_pipe_mv' WHEN 'Full-bond amplitude' THEN 'full_bond_mv'
    WHEN 'Solid above' THEN 'solid_mrayl' WHEN 'Gas below' THEN 'gas_mrayl'
    WHEN 'Casing transit time' THEN 'casing_time' WHEN 'Casing gate' THEN 'casing_gate'
END;
CREATE TABLE remarks (case_id INTEGER NOT NULL, remark TEXT NOT NULL);
ALTER TABLE analyses ADD COLUMN physics INTEGER;
CREATE TABLE suggested_sections (
    case_id INTEGER NOT NULL, feature_set TEXT NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL,
    title TEXT NOT NULL, evidence TEXT NOT NULL, key TEXT NOT NULL, value DOUBLE NOT NULL
);
ALTER TABLE files ADD COLUMN share TEXT;
CREATE TABLE zone_changes (
    case_id INTEGER NOT NULL, step INTEGER NOT NULL, added BOOLEAN NOT NULL, top_m DOUBLE NOT NULL,
    bottom_m DOUBLE NOT NULL, name TEXT NOT NULL, purpose TEXT NOT NULL, criticality TEXT NOT NULL, reported TEXT
);
CREATE TABLE started_runs (token TEXT NOT NULL);
CREATE TABLE step_parts (edit INTEGER NOT NULL, step INTEGER NOT NULL, part TEXT NOT NULL);
-- A name is one person in any letter case, and keeps its first spelling.
CREATE TEMPORARY TABLE spellings AS
    SELECT lower(author) AS lowered, arg_min(author, id) AS spelling
    FROM (SELECT id, author FROM edits UNION ALL SELECT edit, author FROM label_events) GROUP BY ALL;
UPDATE edits SET author = spelling FROM spellings WHERE lower(author) = lowered AND author != spelling;
UPDATE label_events SET author = spelling FROM spellings WHERE lower(author) = lowered AND author != spelling;
DROP TABLE spellings;
ALTER TABLE scales ADD COLUMN amplitude_cutoffs DOUBLE[] DEFAULT [];
ALTER TABLE scales ADD COLUMN amplitude_unit TEXT DEFAULT '%';
ALTER TABLE runs ADD COLUMN features TEXT[] DEFAULT [];
ALTER TABLE runs ADD COLUMN tags_digest TEXT DEFAULT '';
CREATE TABLE track_layout (curve TEXT NOT NULL, track TEXT NOT NULL, left_edge DOUBLE, right_edge DOUBLE, unit TEXT NOT NULL);
CREATE TABLE well_context (
    well TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, top_m DOUBLE, bottom_m DOUBLE, od_in DOUBLE,
    weight_lb_ft DOUBLE, density_sg DOUBLE, full_bond_mv DOUBLE, solid_mrayl DOUBLE, elevation_m DOUBLE
);
CREATE TABLE pass_context (
    case_id INTEGER NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, density_sg DOUBLE, pressure_bar DOUBLE
);
CREATE TABLE formation_zones (
    formation TEXT NOT NULL, purpose TEXT NOT NULL, criticality TEXT NOT NULL,
    rule STRUCT(continuous_m DOUBLE, cumulative_m DOUBLE)
);
ALTER TABLE zones ADD COLUMN rule STRUCT(continuous_m DOUBLE, cumulative_m DOUBLE);
ALTER TABLE zone_changes ADD COLUMN rule STRUCT(continuous_m DOUBLE, cumulative_m DOUBLE);
CREATE TABLE rule_presets (name TEXT NOT NULL, continuous_m DOUBLE NOT NULL, cumulative_m DOUBLE NOT NULL);
CREATE TABLE diagnoses (case_id INTEGER NOT NULL, state TEXT NOT NULL, run INTEGER, content BLOB NOT NULL);
CREATE TABLE statements (
    id INTEGER NOT NULL, case_id INTEGER NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL, author TEXT NOT NULL,
    time TIMESTAMP NOT NULL, depth_m DOUBLE, computed_m DOUBLE, zone TEXT, top_m DOUBLE, bottom_m DOUBLE, verdict TEXT,
    computed TEXT, longest_m DOUBLE, cumulative_m DOUBLE, channel_m DOUBLE, rule_continuous_m DOUBLE, rule_cumulative_m DOUBLE
);
CREATE TABLE report_revisions (
    case_id INTEGER NOT NULL, number INTEGER NOT NULL, author TEXT NOT NULL, time TIMESTAMP NOT NULL, note TEXT NOT NULL,
    top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL, is_full BOOLEAN NOT NULL, scale TEXT NOT NULL, basis TEXT NOT NULL,
    sha256 TEXT NOT NULL
);
CREATE TABLE report_files (case_id INTEGER NOT NULL, number INTEGER NOT NULL, kind TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE mappings (edit INTEGER NOT NULL, scale TEXT NOT NULL, onto TEXT NOT NULL);
-- Earlier formats recorded a mapping only in the words of its edit.
INSERT INTO mappings
    WITH used AS (SELECT DISTINCT scale FROM label_events)
    SELECT id, source.scale, target.scale FROM edits, used AS source, used AS target
    WHERE summary = 'Mapped ' || source.scale || ' onto ' || target.scale;
CREATE TABLE context_changes (
    case_id INTEGER NOT NULL, step INTEGER NOT NULL, added BOOLEAN NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    top_m DOUBLE, bottom_m DOUBLE, od_in DOUBLE, weight_lb_ft DOUBLE, density_sg DOUBLE, full_bond_mv DOUBLE,
    solid_mrayl DOUBLE, elevation_m DOUBLE, pressure_bar DOUBLE
);
CREATE TABLE former_names (case_id INTEGER NOT NULL, name TEXT NOT NULL);
-- Earlier formats took an impedance map in an unknown unit for MRayl. It gets its unit back, and waits to be told.
CREATE TEMPORARY TABLE guessed AS
    SELECT case_id, name, "where", what, regexp_extract(what, '^Has an unknown unit \((.*)\)$', 1) AS logged_unit
    FROM channels JOIN findings USING (case_id)
    WHERE role = 'impedance' AND action = 'Taken as MRayl, which its values fit'
        AND ends_with(': ' || "where", ': ' || name)
        AND lower(trim(logged_unit)) NOT IN ('', '_', '-', '--', '?', 'none', 'null', 'unitless', 'unknown', 'unkn', 'n/a');
UPDATE channels SET role = NULL, unit = logged_unit
    FROM guessed WHERE channels.case_id = guessed.case_id AND channels.name = guessed.name;
UPDATE findings SET action = 'Not used as the impedance until its unit is given' FROM guessed
    WHERE findings.case_id = guessed.case_id AND findings."where" = guessed."where" AND findings.what = guessed.what;
UPDATE cases SET revision = revision + 1 WHERE id IN (SELECT case_id FROM guessed);
DROP TABLE guessed;
