//! Stands between the wire and the handlers: mends what clients send loosely, and keeps a panic to its own request.

use std::{
    future::poll_fn,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::Pin,
    task::{Context, Poll},
};

use serde_json::{Value, json};
use tacit_model::Error;
use tokio::{
    io::{AsyncRead, ReadBuf},
    sync::oneshot,
};
use tower_lsp_server::jsonrpc::{Request, Response};
use tower_service::Service;

use super::{failure, uri};

pub struct Guard<S>(pub S);

impl<S> Service<Request> for Guard<S>
where
    S: Service<Request, Response = Option<Response>>,
    S::Future: Unpin + Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<S::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let id = request.id().cloned();
        let mut answer = self.0.call(mended(request));
        Box::pin(poll_fn(move |context| {
            catch_unwind(AssertUnwindSafe(|| Pin::new(&mut answer).poll(context))).unwrap_or_else(|_| {
                let error = failure(Error::internal("the request ended in a panic"));
                Poll::Ready(Ok(id.clone().map(|id| Response::from_error(id, error))))
            })
        }))
    }
}

fn mended(request: Request) -> Request {
    let (method, id, params) = request.into_parts();
    // Our own methods take a missing set of arguments as an empty one.
    let params = params.filter(|params| !params.is_null()).or_else(|| method.starts_with("tacit/").then(|| json!({})));
    let mut request = Request::build(method);
    if let Some(id) = id {
        request = request.id(id);
    }
    if let Some(mut params) = params {
        escape_uris(&mut params);
        request = request.params(params);
    }
    request.finish()
}

fn escape_uris(value: &mut Value) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(escape_uris),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| match value {
            Value::String(text) if name == "uri" || name == "rootUri" => *text = uri::strict(text),
            _ => escape_uris(value),
        }),
        _ => {}
    }
}

/// The client's messages. `ended` is dropped when they stop, which the transport does not tell while requests are open.
pub struct Input<R> {
    pub reader: R,
    pub ended: Option<oneshot::Sender<()>>,
}

impl<R: AsyncRead + Unpin> AsyncRead for Input<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let read = Pin::new(&mut self.reader).poll_read(context, buffer);
        if read.is_ready() && buffer.filled().len() == before {
            self.ended = None;
        }
        read
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Answers with its parameters, and panics when asked to.
    struct Echo;

    impl Service<Request> for Echo {
        type Response = Option<Response>;
        type Error = ();
        type Future = Pin<Box<dyn Future<Output = Result<Self::Response, ()>> + Send>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ()>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, request: Request) -> Self::Future {
            let (method, id, params) = request.into_parts();
            Box::pin(async move {
                assert_ne!(method, "panic");
                Ok(id.map(|id| Response::from_ok(id, params.unwrap_or_default())))
            })
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let mut guard = Guard(Echo);
        let failed = guard.call(Request::build("panic").id(1).finish()).await.unwrap().unwrap();
        assert_eq!(failed.error().unwrap().data.as_ref().unwrap()["code"], "internal");
        let next = guard.call(Request::build("tacit/list").id(2).finish()).await.unwrap().unwrap();
        assert_eq!(next.result(), Some(&json!({})));
    }
}
