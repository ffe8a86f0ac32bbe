from judges.admin import benchmarks, judges, leaderboards, systems

__all__ = ["benchmarks", "judges", "leaderboards", "systems"]
