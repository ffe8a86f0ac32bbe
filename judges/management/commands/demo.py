import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.management.base import EvalBenchCommand
from annotation.management.supervisor import listen, serve
from judges.services.demo import load_demo


class Command(EvalBenchCommand):
    help = "Load a small study with synthetic speech and simulated ratings, and serve it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-serve", action="store_true")

    def run(self, **options: Any) -> None:
        # First, so that a busy port is found before the passwords of a running demo change.
        listener = None if options["no_serve"] else listen("127.0.0.1", options["port"])
        passwords = load_demo(self.progress)
        self.say(
            f"\nThe demo's ratings are simulated. Its data is in {settings.EVALBENCH_DATA_DIR}"
        )
        self.say(f"\n  {'User name':18}Password")
        for name, password in passwords.items():
            self.say(f"  {name:18}{password}")
        self.say("")
        if listener:
            # A line for each request would push the logins off the screen.
            os.environ.setdefault("EVALBENCH_LOG_LEVEL", "WARNING")
            serve(listener, web_processes=2, say=self.say)
