"""The user's proxy and CA settings, for both the library and the gateway."""

import ipaddress
import os
import ssl
import urllib.request
from contextlib import suppress
from urllib.parse import urlsplit

from llmtui.gate.vendors import Endpoint

# OpenSSL reads SSL_CERT_FILE and SSL_CERT_DIR itself.
CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


def proxy_for(endpoint: Endpoint) -> str | None:
    """Returns the proxy for an endpoint, if any. A model on this machine is never reached through one."""
    url = urlsplit(endpoint.origin)
    if endpoint.is_loopback or urllib.request.proxy_bypass(url.netloc):
        return None
    proxies = urllib.request.getproxies()
    for entry in proxies.get("no", "").split(","):
        with suppress(ValueError):  # urllib knows names, and not ranges of addresses
            if ipaddress.ip_address(url.hostname or "") in ipaddress.ip_network(entry.strip(), strict=False):
                return None
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    for bundle in filter(None, map(os.environ.get, CA_VARIABLES)):
        # Most clients never read these, so one that is missing, empty or damaged must not stop their calls.
        with suppress(OSError):
            context.load_verify_locations(*((None, bundle) if os.path.isdir(bundle) else (bundle,)))
    return context


def cause_of(error: BaseException) -> str:
    """Returns why a connection failed, without the error's own message.

    That message can quote a URL, a header or the reply.
    """
    inner = getattr(error, "os_error", None) or getattr(error, "certificate_error", None)
    inner = inner or error.__context__ or error
    if isinstance(inner, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {inner.verify_message}"
    if isinstance(inner, ConnectionError) and inner.errno:
        return os.strerror(inner.errno)
    return (isinstance(inner, OSError) and inner.strerror) or type(error).__name__
