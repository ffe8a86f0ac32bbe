import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.config.settings")
application = get_wsgi_application()
# Now, so that no rater's first request waits for every page to load.
import_module(settings.ROOT_URLCONF)
import_module("annotation.services.secret_key").adopt_shared_key(serving=True)
# The server forks next, and its processes must not share a connection.
connection.close()
