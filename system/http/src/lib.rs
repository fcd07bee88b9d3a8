//! The HTTP client that `$net` and web mounts share: whom it trusts, and when it goes through a proxy.

mod proxy;

pub use proxy::socks_proxy;
use std::sync::{Arc, LazyLock};
use ureq::config::ConfigBuilder;
use ureq::http::{Request, Response};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::typestate::HttpCrateScope;
use ureq::{Agent, AsSendBody, Body};

/// The settings of one request, to which its caller adds time limits.
pub type Settings<S> = ConfigBuilder<HttpCrateScope<S>>;

/// It keeps connections for reuse. It has no cookies, so those who share it learn nothing of each other.
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, but needs no C++ or CMake to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots()).build();
    let name = concat!("sandpit/", env!("CARGO_PKG_VERSION"));
    Agent::config_builder().tls_config(tls).http_status_as_error(false).user_agent(name).build().new_agent()
});

/// Any status is an answer. The body is decompressed as it is read, and has no limit, so the caller must set one.
pub fn send<S: AsSendBody>(
    request: Request<S>,
    limit: impl FnOnce(Settings<S>) -> Settings<S>,
) -> Result<Response<Body>, ureq::Error> {
    let proxy = proxy::for_request(request.uri())?;
    AGENT.run(limit(AGENT.configure_request(request).proxy(proxy)).build())
}

/// Mozilla's authorities, unless the user has named their own in the usual variable.
fn roots() -> RootCerts {
    let Some(path) = std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else {
        return RootCerts::WebPki;
    };
    let pem = std::fs::read(path).unwrap_or_default();
    parse_pem(&pem)
        .flatten()
        .filter_map(|item| if let PemItem::Certificate(it) = item { Some(it) } else { None })
        .into()
}
