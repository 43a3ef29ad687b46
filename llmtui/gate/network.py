"""The user's proxy and CA settings, for both the library and the gateway."""

import os
import ssl
import urllib.request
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
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    for bundle in filter(os.path.isfile, {os.environ.get(name, "") for name in CA_VARIABLES}):
        context.load_verify_locations(bundle)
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
