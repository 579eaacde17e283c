"""A real OpenID Connect provider on loopback: Django OAuth Toolkit, with one client.

Arguments: a folder for its database, the client's secret, and its redirect address. It prints its
issuer. `/become/NAME` stands in for its login form; the first name `unverified` marks the email.
"""

import sys
from wsgiref.simple_server import make_server

import django
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

folder, secret, redirect = sys.argv[1:]
key = rsa.generate_private_key(65537, 2048).private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
)
CONTRIB = ["django.contrib.auth", "django.contrib.contenttypes"]
settings.configure(
    SECRET_KEY=secret,
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[*CONTRIB, "oauth2_provider"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/provider"}},
    SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": key.decode(),
        "SCOPES": dict.fromkeys(["openid", "email", "profile"], ""),
        "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Validator",
    },
)
django.setup()

from django.contrib import auth  # noqa: E402
from django.core import management, wsgi  # noqa: E402
from django.http import HttpResponse  # noqa: E402
from django.urls import include, path  # noqa: E402
from oauth2_provider import models, oauth2_validators  # noqa: E402


class Validator(oauth2_validators.OAuth2Validator):
    def get_additional_claims(self, request):
        user = request.user
        return {"email": user.username, "email_verified": user.first_name != "unverified"}


def become(request, name):
    given = {"first_name": request.GET.get("first_name", "")}
    auth.login(request, auth.get_user_model().objects.update_or_create(given, username=name)[0])
    return HttpResponse()


urlpatterns = [path("become/<name>", become), path("o/", include("oauth2_provider.urls"))]
management.call_command("migrate", verbosity=0)
models.Application.objects.create(
    client_id="cellwarden",
    client_secret=secret,
    redirect_uris=redirect,
    client_type="confidential",
    authorization_grant_type="authorization-code",
    algorithm="RS256",
    skip_authorization=True,
)
with make_server("127.0.0.1", 0, wsgi.get_wsgi_application()) as server:
    print(f"http://127.0.0.1:{server.server_port}/o", flush=True)
    server.serve_forever()
