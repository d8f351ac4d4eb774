//! One HTTP request.

use std::io;
use std::sync::Arc;

use futures_util::stream;
use http::header::{CONTENT_TYPE, UPGRADE};
use http::{Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Body as _, Bytes, Frame, Incoming};
use tokio::sync::OwnedSemaphorePermit;

use super::response::{Body, json, plain, whole};
use super::{jsonrpc, socket};
use crate::budget::{Budget, Share};
use crate::error::ChainError;
use crate::limits;
use crate::rpc::Api;
use crate::sink::Piece;

/// `place` is the connection's among all that the node may have.
pub async fn respond(
    request: Request<Incoming>,
    api: Arc<Api>,
    place: Arc<OwnedSemaphorePermit>,
) -> Response<Body> {
    let starts = |header, start: &[u8]| {
        let value =
            request.headers().get(header).and_then(|value| value.as_bytes().get(..start.len()));
        value.is_some_and(|value| value.eq_ignore_ascii_case(start))
    };
    if starts(UPGRADE, b"websocket") {
        return socket::accept(request, api, place);
    } else if request.method() != Method::POST {
        return plain(StatusCode::METHOD_NOT_ALLOWED, "Send JSON-RPC with POST.\n");
    } else if !starts(CONTENT_TYPE, b"application/json") {
        return plain(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "The Content-Type must be application/json.\n",
        );
    }
    let (message, share) = match read(request.into_body(), &api.budget).await {
        Ok(read) => read,
        Err((status, error)) => return json(status, whole(jsonrpc::refusal(error))),
    };
    if let Some(response) = jsonrpc::answer_at_once(&api, &message) {
        return json(StatusCode::OK, whole(response));
    }
    let mut pieces = jsonrpc::answer(api, message, share, None);
    let first = match pieces.recv().await {
        None => return plain(StatusCode::INTERNAL_SERVER_ERROR, "The request failed.\n"),
        Some(Piece { bytes, is_last: true }) if bytes.is_empty() => {
            return plain(StatusCode::NO_CONTENT, "");
        }
        Some(Piece { bytes, is_last: true }) => return json(StatusCode::OK, whole(bytes)),
        first => first,
    };
    let frames = stream::try_unfold((first, Some(pieces)), |(ready, pieces)| async move {
        let Some(mut pieces) = pieces else { return Ok(None) };
        let piece = if ready.is_some() { ready } else { pieces.recv().await };
        let Piece { bytes, is_last } = piece.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok::<_, io::Error>(Some((Frame::data(bytes), (None, (!is_last).then_some(pieces)))))
    });
    json(StatusCode::OK, StreamBody::new(frames).boxed_unsync())
}

/// A long body is read only once it has its share of the memory.
async fn read(
    mut body: Incoming,
    budget: &Budget,
) -> Result<(Bytes, Share), (StatusCode, ChainError)> {
    let limit = limits::REQUEST_BYTES;
    let too_large = || {
        (
            StatusCode::PAYLOAD_TOO_LARGE,
            ChainError::Limit { what: "a request's size in bytes", limit: limit.into() },
        )
    };
    let declared =
        body.size_hint().exact().map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
    if declared > Some(limit as usize) {
        return Err(too_large());
    }
    let (mut message, mut share) = (Vec::new(), None);
    loop {
        let frame = match share {
            None => body.frame().await,
            Some(_) => tokio::time::timeout(limits::PATIENCE, body.frame()).await.or(Err((
                StatusCode::REQUEST_TIMEOUT,
                ChainError::invalid("the request stopped halfway"),
            )))?,
        };
        let Some(frame) = frame else { return Ok((message.into(), share)) };
        let data = frame
            .map_err(|cause| (StatusCode::BAD_REQUEST, ChainError::invalid(cause)))?
            .into_data()
            .unwrap_or_default();
        let length = message.len() + data.len();
        if length > limit as usize {
            return Err(too_large());
        } else if length > Budget::FREE_REQUEST_BYTES && share.is_none() {
            let taken = budget.for_request(declared.unwrap_or(limit as usize)).await;
            share = taken.map_err(|error| (StatusCode::SERVICE_UNAVAILABLE, error))?;
        } else if message.is_empty() && declared == Some(length) {
            return Ok((data, share));
        }
        message.reserve(
            declared.unwrap_or(0).min(Budget::FREE_REQUEST_BYTES).saturating_sub(message.len()),
        );
        message.extend_from_slice(&data);
    }
}
