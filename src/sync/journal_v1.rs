//! Turns a journal of format version 1 into one of version 2.

use serde_json::{Value, json};

/// The files, the backups and the steps are the same in both. What is hand-written is read from the ledger again.
pub fn upgrade(mut journal: Value) -> Value {
    journal["state"] = match &journal["rejected"] {
        _ if journal["is_restored"] == true => json!("restored"),
        _ if journal["is_finished"] == true => json!("finished"),
        Value::Null => json!("running"),
        answer => json!({"unmerged": answer}),
    };
    journal["version"] = json!(2);
    journal["has_other_copy"] = json!({});
    journal
}
