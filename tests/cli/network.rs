//! Proxies and certificate authorities.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use serde_json::json;

use crate::model::{asking, diverged, opinion};
use crate::support::server::{Reply, Server, completion};

#[test]
fn a_model_on_this_computer_is_never_reached_through_a_proxy() {
    let (project, proxy) = (diverged(), Server::always(Reply::new(400, "")));
    for name in ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"] {
        for host in ["127.0.0.1", "localhost"] {
            let model = Server::always(completion(&opinion("generate", 0.9), "stop"));
            let project = asking(&project, &model.url.replace("127.0.0.1", host), "openai");
            assert_eq!(project.with(name, &proxy.url).unit("")["analysis_method"], "llm_analysis", "{name} {host}");
        }
    }
    assert!(proxy.requests().is_empty());
}

#[test]
fn each_scheme_goes_through_its_own_proxy() {
    let [plain, secure, general] = [(); 3].map(|()| Server::always(Reply::new(400, "")));
    let project = diverged().with("PDD_HOOK_LLM_MAX_REQUESTS", "1").with("ALL_PROXY", &general.url);
    let project = project.with("http_proxy", &plain.url).with("HTTPS_PROXY", &secure.url);
    for (scheme, proxy) in [("http", &plain), ("https", &secure)] {
        asking(&project, &format!("{scheme}://model.invalid/v1"), "openai").run("check").exits(1);
        let [request] = &proxy.requests()[..] else { panic!("{scheme}: {:?}", proxy.requests()) };
        assert!(request.path.contains("model.invalid"));
    }
    assert!(general.requests().is_empty());
    let mistyped = project.with("http_proxy", "htp://ann:password@127.0.0.1:1");
    asking(&mistyped, "http://model.invalid", "openai").run("check").says("http_proxy is not").omits("password");
}

fn answer_over_tls(config: Arc<rustls::ServerConfig>, socket: TcpStream) -> std::io::Result<()> {
    let connection = rustls::ServerConnection::new(config).unwrap();
    let mut stream = BufReader::new(rustls::StreamOwned::new(connection, socket));
    let mut length = 0;
    for line in stream.by_ref().lines() {
        let line = line?.to_lowercase();
        if let Some(value) = line.strip_prefix("content-length: ") {
            length = value.parse().unwrap();
        } else if line.is_empty() {
            break;
        }
    }
    stream.read_exact(&mut vec![0; length])?;
    let body = json!({"choices": [{"message": {"content": opinion("generate", 0.9)}}]}).to_string();
    write!(stream.get_mut(), "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len())?;
    stream.get_mut().flush()
}

/// Starts a model whose certificate comes from a new authority. Returns its address and the authority's certificate.
fn model_with_a_private_authority() -> (String, String) {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "Private authority");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let certificate = certificate.signed_by(&key, &authority).unwrap();

    #[expect(deprecated, reason = "the provider that the binary uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_single_cert(vec![certificate.der().clone()], key.into());
    let config = Arc::new(config.unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            // A client that does not trust the certificate hangs up.
            let _ = answer_over_tls(config.clone(), socket);
        }
    });
    (url, authority.pem())
}

#[test]
fn a_private_authority_is_trusted_only_once_it_is_named() {
    for (name, value) in [("SSL_CERT_FILE", "authorities/own.pem"), ("SSL_CERT_DIR", "authorities")] {
        let (url, authority) = model_with_a_private_authority();
        let project = asking(&diverged(), &url, "openai");
        project.run("check").says("the server is not trusted").says("SSL_CERT_FILE");
        project.write("../authorities/own.pem", authority);
        assert_eq!(project.with(name, project.outside(value)).unit("")["analysis_method"], "llm_analysis", "{name}");
    }
}
