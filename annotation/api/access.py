from typing import Any

from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from annotation.models import User


def user_of(request: Request) -> User:
    assert isinstance(request.user, User)
    return request.user


def validated(shape: type[Serializer[Any]], request: Request) -> dict[str, Any]:
    sent = shape(data=request.data)
    sent.is_valid(raise_exception=True)
    return dict(sent.validated_data)


def queried(shape: type[Serializer[Any]], request: Request) -> dict[str, Any]:
    asked = shape(data=request.query_params)
    asked.is_valid(raise_exception=True)
    return dict(asked.validated_data)


class IsResearcher(BasePermission):
    message = "This needs the researcher role."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.is_staff


class IsAdmin(BasePermission):
    message = "This needs the admin role."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.is_superuser


class AdminWrites(BasePermission):
    """Researchers read, and admins write."""

    def has_permission(self, request: Request, view: APIView) -> bool:
        needed = IsResearcher() if request.method in SAFE_METHODS else IsAdmin()
        self.message = needed.message
        return needed.has_permission(request, view)


class ResearcherView(APIView):
    permission_classes: list[type[BasePermission]] = [IsResearcher]


class StudyView(APIView):
    permission_classes = [AdminWrites]


class AdminView(APIView):
    permission_classes = [IsAdmin]


class AnyAcceptMixin(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client may accept only the file's own type, which no renderer offers.
        return super().perform_content_negotiation(request, force=True)
