//! One WebSocket. Its requests run side by side, and each reply is one message.

use std::sync::Arc;

use futures_util::{Sink, SinkExt, StreamExt};
use http::{Request, Response, StatusCode};
use hyper::body::{Bytes, Incoming};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{Message, Role, WebSocketConfig};

use super::jsonrpc;
use super::response::{Body, plain};
use crate::budget::Share;
use crate::limits;
use crate::rpc::{Api, Subscriber, Subscription};
use crate::sink::Piece;

/// A message's first piece, and where the others come from.
type Outgoing = (Piece, Option<Receiver<Piece>>);

fn whole(bytes: Bytes) -> Outgoing {
    (Piece { bytes, is_last: true }, None)
}

pub fn accept(
    request: Request<Incoming>,
    api: Arc<Api>,
    place: Arc<OwnedSemaphorePermit>,
) -> Response<Body> {
    let Ok(response) = create_response_with_body(&request, Body::default) else {
        return plain(StatusCode::BAD_REQUEST, "This is no WebSocket handshake.\n");
    };
    tokio::spawn(async move {
        let _place = place;
        if let Ok(stream) = hyper::upgrade::on(request).await {
            serve(stream, api).await;
        }
    });
    response
}

async fn serve(stream: Upgraded, api: Arc<Api>) {
    let limit = Some(limits::REQUEST_BYTES as usize);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let (writer, mut reader) =
        WebSocketStream::from_raw_socket(TokioIo::new(stream), Role::Server, Some(config))
            .await
            .split();
    let (outbox, outgoing) = mpsc::channel(16);
    let (subscriber, turns) =
        (Subscriber::default(), Arc::new(Semaphore::new(limits::SOCKET_REQUESTS)));
    let read = async {
        while let Some(Ok(message)) = reader.next().await {
            if !message.is_text() && !message.is_binary() {
                continue;
            }
            let message = message.into_data();
            let response = match api.budget.for_request(message.len()).await {
                Err(error) => jsonrpc::refusal(error),
                Ok(share) => match jsonrpc::answer_at_once(&api, &message) {
                    Some(response) => response,
                    None => {
                        let turn = turns.clone().acquire_owned().await;
                        let answer = answer(
                            api.clone(),
                            message,
                            share,
                            subscriber.for_one_message(),
                            outbox.clone(),
                        );
                        tokio::spawn(async move { (answer.await, turn) });
                        continue;
                    }
                },
            };
            let _ = outbox.send(whole(response)).await;
        }
    };
    tokio::select! {
        () = read => {}
        _ = write(writer, outgoing) => {}
    }
}

async fn answer(
    api: Arc<Api>,
    message: Bytes,
    share: Share,
    subscriber: Subscriber,
    outbox: Sender<Outgoing>,
) {
    let subscriber = Arc::new(subscriber);
    let mut pieces = jsonrpc::answer(api, message, share, Some(subscriber.clone()));
    let Some(first) = pieces.recv().await.filter(|first| !first.bytes.is_empty()) else { return };
    let _ = outbox.send((first, Some(pieces))).await;
    // Only now, as a client must have a subscription's id before its first event.
    let mut opened = subscriber.opened();
    drop(subscriber);
    tokio::spawn(async move {
        while let Some(subscription) = opened.recv().await {
            tokio::spawn(notify(subscription, outbox.clone()));
        }
    });
}

async fn notify(mut subscription: Subscription, outbox: Sender<Outgoing>) {
    let forward = async {
        while let Some(notifications) = subscription.next().await {
            for text in notifications {
                let _ = outbox.send(whole(text.into())).await;
            }
        }
    };
    tokio::select! {
        () = forward => {}
        () = outbox.closed() => {}
    }
}

/// It ends, and the socket with it, if a message cannot be finished.
async fn write(
    mut writer: impl Sink<Message> + Unpin,
    mut outgoing: Receiver<Outgoing>,
) -> Option<()> {
    loop {
        let ((mut piece, mut rest), mut kind) = (outgoing.recv().await?, Data::Text);
        loop {
            writer
                .send(Message::Frame(Frame::message(
                    piece.bytes,
                    OpCode::Data(kind),
                    piece.is_last,
                )))
                .await
                .ok()?;
            if piece.is_last {
                break;
            }
            (piece, kind) = (rest.as_mut()?.recv().await?, Data::Continue);
        }
    }
}
