//! The handlers, or the write, that a lane is waiting for.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

/// Futures that run side by side. Most never wait, and those all use one allocation.
pub(super) struct Running<F> {
    waiting: FuturesUnordered<Pin<Box<F>>>,
    spent: Option<Pin<Box<F>>>,
}

impl<F> Default for Running<F> {
    fn default() -> Self {
        Self { waiting: FuturesUnordered::new(), spent: None }
    }
}

impl<F: Future> Running<F> {
    /// Starts a future, and gives its output if it did not have to wait. This itself never waits.
    #[inline(always)]
    pub(super) fn start(&mut self, future: impl FnOnce() -> F) -> impl Future<Output = Option<F::Output>> {
        match &mut self.spent {
            Some(spent) => spent.set(future()),
            None => self.spent = Some(Box::pin(future())),
        }
        poll_fn(|context| match self.spent.as_mut().map(|started| started.as_mut().poll(context)) {
            Some(Poll::Ready(output)) => Poll::Ready(Some(output)),
            _ => {
                self.waiting.extend(self.spent.take());
                Poll::Ready(None)
            }
        })
    }

    pub(super) async fn next(&mut self) -> Option<F::Output> {
        self.waiting.next().await
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}
