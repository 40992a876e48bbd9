"""The nouns of cement evaluation, as frozen values. Nothing here does I/O."""
