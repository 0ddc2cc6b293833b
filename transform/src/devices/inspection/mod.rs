//! The values that inspection shows at each label.
//!
//! | | |
//! | --- | --- |
//! | the source | `save(&name).await` |
//! | the table | `"name: borrowed 2"`, with no word that hides it |
//! | rustc checks | `shown(save(&name), _ = &name).await` |

pub mod adapters;
pub mod check;
mod holds;
pub mod plan;
pub mod table;
