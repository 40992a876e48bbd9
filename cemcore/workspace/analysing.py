class Analysing:
    pass
