//! Request bodies. Each has a limit, and all those in memory share another.
//!
//! Room is taken as the bytes arrive, so a client that only announces a body takes none.

use super::{
    connections::{Client, READ_TIMEOUT},
    refusal::Refusal,
};
use aide::{OperationInput, generate::GenContext, openapi::Operation};
use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{FromRequest, Request},
    http::StatusCode,
};
use std::{future::poll_fn, pin::Pin, sync::Arc};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MAX_BODY_MIB: usize = 8;
const MAX_BODY_BYTES: usize = MAX_BODY_MIB << 20;
const ROOM_BYTES: usize = 8 * MAX_BODY_BYTES;

/// The memory for all bodies, as one permit a byte.
#[derive(Clone)]
pub struct UploadRoom(Arc<Semaphore>);

impl Default for UploadRoom {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(ROOM_BYTES)))
    }
}

impl UploadRoom {
    /// It never waits: uploads that each held a part of the room could wait for one another for ever.
    fn take(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Refusal> {
        debug_assert!(bytes <= MAX_BODY_BYTES);
        let permit = self.0.clone().try_acquire_many_owned(bytes as u32);
        permit.map_err(|_| {
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, "the server is busy with other uploads; try again")
        })
    }
}

/// A whole body, which keeps its room until it is dropped.
pub struct Received {
    bytes: Vec<u8>,
    room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Received {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Received {
    async fn receive(mut body: Body, room: &UploadRoom) -> Result<Self, Refusal> {
        let announced = body.size_hint().lower();
        check_length(announced)?;
        let mut upload = Self { bytes: Vec::new(), room: room.take(0)? };
        while let Some(chunk) = next_chunk(&mut body).await? {
            check_length((upload.bytes.len() + chunk.len()) as u64)?;
            upload.room.merge(room.take(chunk.len())?);
            upload.bytes.extend_from_slice(&chunk);
        }
        Ok(upload)
    }
}

fn check_length(bytes: u64) -> Result<(), Refusal> {
    if bytes > MAX_BODY_BYTES as u64 {
        let problem = format!("the body is over the limit of {MAX_BODY_MIB} MiB");
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, problem));
    }
    Ok(())
}

/// `None` at the body's end.
async fn next_chunk(body: &mut Body) -> Result<Option<Bytes>, Refusal> {
    let next_frame = poll_fn(|context| Pin::new(&mut *body).poll_frame(context));
    let Ok(frame) = tokio::time::timeout(READ_TIMEOUT, next_frame).await else {
        let problem = format!("nothing more of the body came for {} s", READ_TIMEOUT.as_secs());
        return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, problem));
    };
    match frame {
        // A frame without data holds the trailers, which come last.
        Some(Ok(frame)) => Ok(frame.into_data().ok()),
        Some(Err(error)) => Err(Refusal::new(StatusCode::BAD_REQUEST, format!("the body is cut short: {error}"))),
        None => Ok(None),
    }
}

impl<S: Sync> FromRequest<S> for Received {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let client = Client::of(&request);
        let room = request.extensions().get::<UploadRoom>().expect("the router adds it").clone();
        client.begin_waiting();
        let upload = Self::receive(request.into_body(), &room).await;
        client.begin_answering();
        upload
    }
}

impl OperationInput for Received {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Bytes::operation_input(context, operation);
    }
}
