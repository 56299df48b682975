use ingrain_store::StoreError;
use ingrain_text::{Problem, complain};

#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error("{}", complain!("there is no rule `{id}`; {}", "没有规则 `{id}`；{}", hint(nearest.as_deref())))]
    Unknown { id: String, nearest: Option<String> },
    #[error(transparent)]
    Invalid(#[from] Problem),
    #[error(transparent)]
    Store(#[from] StoreError),
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map_or_else(
        || complain!("this agent has none yet", "这个智能体还没有规则"),
        |id| complain!("the nearest is `{id}`", "最接近的是 `{id}`"),
    )
}
