//! The API embedder against a scripted server.

use serde_json::json;
use tacit_model::{Cancel, Code};
use tacit_providers::{ApiEmbedder, Embedder, usage::Ledger};

use crate::loopback::{Reply, Server};

#[test]
fn vectors_are_checked_and_scaled_and_a_failing_server_is_rested() {
    let scratch = tempfile::tempdir().unwrap();
    let ledger = Ledger::new(scratch.path().into());
    let vector =
        |values: &[f32]| Reply::json(200, &json!({"data": [{"embedding": values}], "usage": {"prompt_tokens": 2}}));
    let good = vector(&[3.0, 4.0]);
    let server = Server::replying([good.clone(), good, vector(&[1.0]), vector(&[0.0, 0.0]), Reply::new(401, "no")]);
    assert_eq!(ApiEmbedder::measure(&server.url(), "org/m:1", None, &ledger, &Cancel::default()), Ok(2));
    let embedder = ApiEmbedder::new("api", &server.url(), "org/m:1", 2, None, ledger.clone()).unwrap();
    assert_eq!(embedder.embed("cents").unwrap(), [0.6, 0.8]);
    assert_eq!(embedder.embed("cents").unwrap_err().hint, "Set dimensions = 1 under [embedding].");
    for _ in 0..3 {
        assert_eq!(embedder.embed("cents").unwrap_err().code, Code::Unavailable);
    }
    let requests = server.requests();
    assert_eq!((requests.len(), requests[1].path.as_str()), (5, "/v1/embeddings"));
    let total = &ledger.totals(jiff::Timestamp::UNIX_EPOCH).unwrap()[0];
    assert_eq!((total.calls, total.failures, total.input_tokens), (5, 1, 8));
}
