from tests.lingering import demo, workspace

__all__ = ["demo", "workspace"]
