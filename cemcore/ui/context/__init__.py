"""The context of wells, as it is typed on Diagnosis and imported there or on Import."""
