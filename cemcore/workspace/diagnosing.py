class Diagnosing:
    pass
