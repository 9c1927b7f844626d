//! `update` may reword a prompt, but not drop its tags, the user's newest requests, or most of what it says.

use super::keep;
use crate::decide::delta::Delta;
use crate::decide::{Doc, judge};
use crate::project::tags;
use crate::text;

/// Losing a few words of a short prompt is rewording, whatever their share.
const WORDS_THAT_MAY_GO: usize = 30;

fn tags_of(prompt: &[u8]) -> Vec<String> {
    let text = text::decode(prompt);
    let found = tags::scan(&text);
    let others =
        ["<shell>", "<web>", "<pdd-interface>"].into_iter().filter(|tag| text.contains(tag)).map(str::to_owned);
    found.includes.into_iter().map(|include| include.target).chain(found.dependencies).chain(others).collect()
}

/// `produced`, with the requests from `earlier` to `own` put back if it lacks them. `None` if it cannot be used.
pub fn protect(earlier: &[u8], own: &[u8], produced: &[u8]) -> Option<Vec<u8>> {
    let [now, updated] = [own, produced].map(|content| Doc::new(content.to_vec()));
    let (missing, total) = judge::words_missing(now.texts(), &updated);
    if missing > WORDS_THAT_MAY_GO && 2 * missing > total {
        return None;
    }
    let requests = Delta::of_texts(earlier, own);
    let is_still_said = |(doc, index): (&Doc, usize)| {
        let (missing, total) = judge::words_missing([doc.text(&doc.lines[index])], &updated);
        4 * missing <= total
    };
    let kept =
        if requests.added().all(is_still_said) { produced.to_vec() } else { keep::protect(earlier, own, produced)?.0 };
    let kept_tags = tags_of(&kept);
    tags_of(own).iter().all(|tag| kept_tags.contains(tag)).then_some(kept)
}
