//! Context values: data that follows a coroutine, where a thread-local would stay behind.

use std::any::Any;
use std::sync::Arc;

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

    pub fn get<V: Any>(&self) -> Option<&V> {
        self.iter().find_map(|value| value.downcast_ref())
    }

    fn iter(&self) -> impl Iterator<Item = &Value> {
        self.0.as_deref().unwrap_or_default().iter()
    }
}
