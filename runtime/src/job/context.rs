//! Context values: data that follows a coroutine, where a thread-local would stay behind.

use std::any::Any;
use std::sync::Arc;

use super::current;

/// The context value of type `V`, given by the nearest [`with_value`](crate::with_value) or
/// [`JobBuilder::value`](crate::JobBuilder::value) above the caller.
///
/// The type is the key, so give each value a type of its own. A closure on another thread, started
/// by [`spawn_thread`](crate::spawn_thread) or a [`ThreadPool`](crate::ThreadPool), sees the values
/// of the job that started it.
///
/// ```
/// use unawait::{block_on, current_value, spawn, with_value};
///
/// #[derive(Clone, Debug, PartialEq)]
/// struct RequestId(u32);
///
/// let child = async { spawn(async { current_value() }).await.unwrap() };
/// assert_eq!(block_on(with_value(RequestId(7), child)), Some(RequestId(7)));
/// ```
pub fn current_value<V: Clone + 'static>() -> Option<V> {
    let values = current::values();
    values
        .iter()
        .find_map(|value| value.downcast_ref())
        .cloned()
}

type Value = Arc<dyn Any + Send + Sync>;

/// At most one value of each type. Children share their parent's set until they override it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values(Option<Arc<[Value]>>);

impl Values {
    pub fn of(value: impl Any + Send + Sync) -> Self {
        Self(Some(Arc::new([Arc::new(value) as Value])))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn overridden_by(&self, newer: &Self) -> Self {
        if newer.is_empty() {
            return self.clone();
        }
        let replaced = |old: &Value| {
            newer
                .iter()
                .any(|new| (**new).type_id() == (**old).type_id())
        };
        let kept = self.iter().filter(|old| !replaced(old));
        Self(Some(kept.chain(newer.iter()).cloned().collect()))
    }

    fn iter(&self) -> impl Iterator<Item = &Value> {
        self.0.as_deref().unwrap_or_default().iter()
    }
}
