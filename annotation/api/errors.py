from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.errors import Conflict, InvalidFields, Refusal
from annotation.web.refusals import status_of


def describe_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """A bad field gives `{field: [cause]}`; every other refusal gives `{detail, code}`."""
    if isinstance(error, InvalidFields):
        return Response({name: [text] for name, text in error.fields.items()}, status=400)
    if isinstance(error, ValidationError) and isinstance(error.detail, list):
        # A body of `null` has no field to blame.
        return Response({"non_field_errors": error.detail}, status=400)
    if isinstance(error, Refusal):
        code = error.code if isinstance(error, Conflict) else "refused"
        return Response({"detail": str(error), "code": code}, status=status_of(error))
    return exception_handler(error, context)
