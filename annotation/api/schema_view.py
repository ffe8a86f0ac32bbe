"""The OpenAPI schema, which is read off the code once and then kept."""

from functools import lru_cache
from typing import Any

from django.utils.translation import get_language
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView


@lru_cache(maxsize=4)
def schema_in(language: str, version: str | None) -> Any:
    """`language` is the active one, in which the framework's own descriptions are written."""
    return SchemaGenerator(api_version=version).get_schema(request=None, public=True)


class _KeptSchema(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        return schema_in(get_language(), self.api_version)


class SchemaView(SpectacularAPIView):
    generator_class = _KeptSchema
