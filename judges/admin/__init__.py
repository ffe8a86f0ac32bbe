from judges.admin import judges, leaderboards

__all__ = ["judges", "leaderboards"]
