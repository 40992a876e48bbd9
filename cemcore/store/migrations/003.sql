CREATE TABLE analyses (case_id INTEGER NOT NULL, kind TEXT NOT NULL, revision INTEGER NOT NULL, facts TEXT NOT NULL);
CREATE TABLE analysis_curves (case_id INTEGER NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, numbers DOUBLE[] NOT NULL);
CREATE TABLE rejected_outliers (
    case_id INTEGER NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL, author TEXT NOT NULL, time TIMESTAMP NOT NULL
);
CREATE TABLE reliability (
    run INTEGER NOT NULL, source TEXT NOT NULL, grades TEXT NOT NULL, version INTEGER NOT NULL, facts TEXT NOT NULL
);
