//! The path templates of `.pddrc`'s `outputs`.

use crate::path;

/// Fills in a template. `Err` holds a placeholder that pdd does not know.
pub fn expand(template: &str, basename: &str, language: &str, extension: &str) -> Result<String, String> {
    let (folder, name) = (path::parent(basename), path::name(basename));
    let mut expanded = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        let (placeholder, after) = after.split_once('}').ok_or_else(|| format!("{{{after}"))?;
        expanded.push_str(before);
        expanded.push_str(&match placeholder {
            "name" => name.to_owned(),
            "category" => folder.to_owned(),
            "dir_prefix" if folder.is_empty() => String::new(),
            "dir_prefix" => format!("{folder}/"),
            "ext" => extension.to_owned(),
            "language" => language.to_owned(),
            "name_snake" => separate_capitals(name, '_'),
            "name_kebab" => separate_capitals(name, '-'),
            "name_pascal" => name.split(['_', '-', ' ']).map(title_case).collect(),
            _ => return Err(format!("{{{placeholder}}}")),
        });
        rest = after;
    }
    expanded.push_str(rest);
    let relative = path::segments(&expanded).collect::<Vec<_>>().join("/");
    Ok(if template.starts_with('/') { format!("/{relative}") } else { relative })
}

fn separate_capitals(name: &str, separator: char) -> String {
    let pieces = name.char_indices().flat_map(|(at, letter)| {
        (at > 0 && letter.is_ascii_uppercase()).then_some(separator).into_iter().chain([letter])
    });
    pieces.collect::<String>().to_lowercase()
}

/// Python's `str.title`: a capital after anything that is not a letter.
fn title_case(piece: &str) -> String {
    let mut in_word = false;
    let cased = piece.chars().map(|letter| match std::mem::replace(&mut in_word, letter.is_alphabetic()) {
        true => letter.to_lowercase().to_string(),
        false => letter.to_uppercase().to_string(),
    });
    cased.collect()
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn every_placeholder_is_filled_as_pdd_fills_it() {
        let all = "{category}/{dir_prefix}{name}.{name_snake}.{name_kebab}.{name_pascal}.{language}.{ext}";
        assert_eq!(
            expand(all, "ui/AssetCard", "python", "py").unwrap(),
            "ui/ui/AssetCard.asset_card.asset-card.Assetcard.python.py"
        );
        assert_eq!(expand("{category}/{name}.{ext}", "calc", "go", "go").unwrap(), "calc.go");
        assert_eq!(expand("src/{module}.py", "calc", "python", "py").unwrap_err(), "{module}");
    }
}
