from typing import Any

from annotation.management.base import EvalBenchCommand
from judges.selectors.benchmarks import counted_benchmarks, coverage_of, systems_of


class Command(EvalBenchCommand):
    help = "List the benchmarks, their systems and what each system is missing."

    def run(self, **options: Any) -> None:
        for benchmark in counted_benchmarks():
            facts = [f"{benchmark.items.count():,} scenarios", f"rubric {benchmark.rubric}"]
            facts += ["model-written"] if benchmark.model_written else []
            facts += [f"batch '{benchmark.batch}'"] if benchmark.batch else []
            self.say(f"{benchmark.name}@{benchmark.version}: {', '.join(facts)}")
            for system in systems_of(benchmark):
                coverage = coverage_of(benchmark, system.label)
                self.say(f"  {system} ({system.kind}): {coverage.summary}")
