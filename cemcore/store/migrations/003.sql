ALTER TABLE reference_values ADD COLUMN key TEXT;
UPDATE reference_values SET key = CASE title
    WHEN 'Free-pipe amplitude' THEN 'free_pipe_mv' WHEN 'Full-bond amplitude' THEN 'full_bond_mv'
    WHEN 'Solid above' THEN 'solid_mrayl' WHEN 'Gas below' THEN 'gas_mrayl'
    WHEN 'Casing transit time' THEN 'casing_time' WHEN 'Casing gate' THEN 'casing_gate'
END;
CREATE TABLE remarks (case_id INTEGER NOT NULL, remark TEXT NOT NULL);
ALTER TABLE analyses ADD COLUMN physics INTEGER;
