//! JSON-RPC 2.0's envelope: requests, notifications and batches.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use hyper::body::Bytes;
use serde::de::{self, IgnoredAny, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tokio::sync::mpsc::Receiver;

use crate::budget::Share;
use crate::error::{ChainError, within};
use crate::limits;
use crate::rpc::{Api, Fault, Params, Reply, Subscriber};
use crate::sink::{Piece, Sink};

/// The longest message that is parsed on the connections' own thread.
const BRIEF_BYTES: usize = 1 << 19;

#[derive(Deserialize)]
#[serde(bound = "P: Deserialize<'de> + Default, 'de: 'a")]
struct Request<'a, P> {
    #[serde(borrow)]
    jsonrpc: Option<Cow<'a, str>>,
    /// Absent in a notification, which null is not.
    #[serde(default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(default)]
    params: P,
}

fn present<'de, D: Deserializer<'de>>(id: D) -> Result<Option<&'de RawValue>, D::Error> {
    let id = <&RawValue>::deserialize(id)?;
    let is_valid = !id.get().starts_with(['{', '[', 't', 'f']);
    is_valid
        .then_some(Some(id))
        .ok_or_else(|| de::Error::custom("an id is a string, a number or null"))
}

/// An array's items, up to one more than a batch may have.
#[derive(Default)]
struct Items<'a>(Vec<&'a RawValue>);

impl<'de: 'a, 'a> Deserialize<'de> for Items<'a> {
    fn deserialize<D: Deserializer<'de>>(array: D) -> Result<Self, D::Error> {
        array.deserialize_seq(Items::default())
    }
}

impl<'de: 'a, 'a> de::Visitor<'de> for Items<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            if self.0.len() <= limits::BATCH_LENGTH as usize {
                self.0.push(item);
            }
        }
        Ok(self)
    }
}

type Call<'a> = Request<'a, Option<Items<'a>>>;

/// A request, or the id and the fault of what is none.
fn parse(text: &str) -> Result<Call<'_>, (&RawValue, Fault)> {
    #[derive(Deserialize)]
    struct Id<'a> {
        #[serde(borrow, deserialize_with = "present")]
        id: Option<&'a RawValue>,
    }
    let is_object = text.trim_start().starts_with('{');
    let fault = match serde_json::from_str::<Call>(text) {
        Ok(call) if is_object && call.jsonrpc.as_deref() == Some("2.0") => return Ok(call),
        Ok(_) => {
            Fault::new(-32600, "invalid request: it must be an object whose jsonrpc is \"2.0\"")
        }
        Err(_) if serde_json::from_str::<IgnoredAny>(text).is_err() => not_json(),
        Err(_) => match serde_json::from_str::<Request<IgnoredAny>>(text) {
            Ok(_) => ChainError::invalid("params must be an array").into(),
            Err(cause) => {
                Fault::new(-32600, format!("invalid request: {:.200}", cause.to_string()))
            }
        },
    };
    let id = serde_json::from_str::<Id>(text).ok().and_then(|it| it.id).filter(|_| is_object);
    Err((id.unwrap_or(RawValue::NULL), fault))
}

fn not_json() -> Fault {
    Fault::new(-32700, "parse error: the request is not JSON")
}

fn write_response(out: &mut Sink, id: &RawValue, reply: Result<Reply, Fault>) -> io::Result<()> {
    write!(
        out,
        r#"{{"jsonrpc":"2.0","id":{id},"{}":"#,
        if reply.is_ok() { "result" } else { "error" }
    )?;
    match reply {
        Ok(reply) => reply(out)?,
        Err(fault) => serde_json::to_writer(&mut *out, &fault)?,
    }
    out.write_all(b"}")
}

/// The response to a message that was not read.
pub fn refusal(error: ChainError) -> Bytes {
    let mut out = Sink::default();
    write_response(&mut out, RawValue::NULL, Err(error.into())).expect("it goes to memory");
    out.buffer.into()
}

/// The response to a single request that cannot take long.
pub fn answer_at_once(api: &Api, message: &[u8]) -> Option<Bytes> {
    let text =
        str::from_utf8(Some(message).filter(|message| message.len() <= BRIEF_BYTES)?).ok()?;
    let call: Call = serde_json::from_str(text).ok().filter(|_| text.starts_with('{'))?;
    let id = call.id.filter(|_| call.jsonrpc.as_deref() == Some("2.0"))?;
    let reply = api.call_at_once(&call.method, Params::new(&call.params.unwrap_or_default().0))?;
    let mut out = Sink::default();
    write_response(&mut out, id, reply.map_err(Fault::from)).ok()?;
    Some(out.buffer.into())
}

/// Answers any message on a thread of its own. The response to notifications is empty.
pub(super) fn answer(
    api: Arc<Api>,
    message: Bytes,
    share: Share,
    subscriber: Option<Arc<Subscriber>>,
) -> Receiver<Piece> {
    let (mut out, pieces) = Sink::streaming();
    tokio::task::spawn_blocking(move || {
        let _share = share;
        write_message(&api, &message, subscriber.as_deref(), &mut out).and_then(|()| out.send(true))
    });
    pieces
}

fn write_message(
    api: &Api,
    message: &[u8],
    subscriber: Option<&Subscriber>,
    out: &mut Sink,
) -> io::Result<()> {
    let refuse = |out, fault| write_response(out, RawValue::NULL, Err(fault));
    let Ok(text) = str::from_utf8(message) else { return refuse(out, not_json()) };
    let run = |text| match parse(text) {
        Ok(Request { id, method, params, .. }) => {
            let reply = api.call(&method, Params::new(&params.unwrap_or_default().0), subscriber);
            id.map(|id| (id, reply.map_err(Fault::from)))
        }
        Err((id, fault)) => Some((id, Err(fault))),
    };
    if !text.trim_start().starts_with('[') {
        return run(text).map_or(Ok(()), |(id, reply)| write_response(out, id, reply));
    }
    let Ok(Items(batch)) = serde_json::from_str(text) else { return refuse(out, not_json()) };
    if let Err(error) =
        within("the length of a batch", batch.len() as u64, limits::BATCH_LENGTH.into())
    {
        return refuse(out, error.into());
    } else if batch.is_empty() {
        return refuse(out, Fault::new(-32600, "invalid request: the batch is empty"));
    }
    // Each reply is written before the next request runs, so a batch holds one at a time.
    let mut separator = &b"["[..];
    for (id, reply) in batch.iter().filter_map(|request| run(request.get())) {
        out.write_all(std::mem::replace(&mut separator, b","))?;
        write_response(out, id, reply)?;
    }
    if separator == b"," { out.write_all(b"]") } else { Ok(()) }
}
