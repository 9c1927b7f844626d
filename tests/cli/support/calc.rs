//! The `calc` unit, and the edits that scenarios make to it.

use serde_json::json;

use super::{Project, sha256};

pub const PROMPT: &str = "prompts/calc_python.prompt";
pub const CODE: &str = "src/calc.py";
pub const EXAMPLE: &str = "examples/calc_example.py";
pub const TEST: &str = "tests/test_calc.py";
pub const FINGERPRINT: &str = ".pdd/meta/calc_python.json";

pub const PDDRC: &str = "version: \"1.0\"\ncontexts:\n  default:\n    defaults:\n      generate_output_path: src/\n      \
                         test_output_path: tests/\n      example_output_path: examples/\n";
pub const PROMPT_TEXT: &str =
    "Write a calculator module.\n\nadd(a, b) returns the sum.\n\ndivide(a, b) returns the quotient.\n";
pub const CODE_TEXT: &str = "def add(a, b):\n    return a + b\n\n\ndef divide(a, b):\n    return a / b\n";
pub const HOTFIX: &str = "    if b == 0:\n        return float(\"inf\")\n";
pub const VALIDATION: &str =
    "    if not isinstance(a, (int, float)):\n        raise TypeError(\"arguments must be numeric\")\n";

/// Runs a scenario on a committed unit in sync: without fingerprints, then with one.
pub fn both(scenario: impl Fn(&Project)) {
    scenario(&Project::calc());
    scenario(&Project::stamped());
}

impl Project {
    pub fn calc() -> Self {
        let project = Self::repository();
        project.write_calc().commit("Add calc");
        project
    }

    pub fn stamped() -> Self {
        let project = Self::repository();
        project.write_calc().stamp("test").commit("Add calc");
        project
    }

    pub fn write_calc(&self) -> &Self {
        self.write(".pddrc", PDDRC).write(PROMPT, PROMPT_TEXT).write(CODE, CODE_TEXT);
        self.write(EXAMPLE, "from calc import add\n\nprint(add(1, 2))\n");
        self.write(TEST, "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n")
    }

    /// Writes the fingerprint that this pdd command would leave, for a prompt without includes.
    pub fn stamp(&self, command: &str) -> &Self {
        self.stamp_files(command, [PROMPT, CODE, FINGERPRINT])
    }

    pub fn stamp_files(&self, command: &str, [prompt, code, record]: [&str; 3]) -> &Self {
        let hash = |file| self.has(file).then(|| sha256(self.read(file)));
        let fingerprint = json!({
            "pdd_version": "0.0.310", "timestamp": "2027-01-01T00:00:00+00:00", "command": command,
            "prompt_hash": hash(prompt), "code_hash": hash(code), "example_hash": hash(EXAMPLE), "test_hash": hash(TEST),
            "test_files": null, "include_deps": {},
        });
        self.write(record, format!("{fingerprint:#}"))
    }

    pub fn ask_for_validation(&self) -> &Self {
        self.replace(
            PROMPT,
            "the sum.\n",
            "the sum.\nValidate inputs: raise TypeError unless the arguments are numeric.\n",
        )
    }

    pub fn implement_validation(&self) -> &Self {
        self.replace(CODE, "    return a + b\n", &format!("{VALIDATION}    return a + b\n"))
    }

    pub fn hotfix(&self) -> &Self {
        self.replace(CODE, "    return a / b\n", &format!("{HOTFIX}    return a / b\n"))
    }

    pub fn drop_hotfix(&self) -> &Self {
        self.replace(CODE, HOTFIX, "")
    }

    /// Commits `edit` on a new branch from main, and returns to main.
    pub fn on_branch(&self, name: &str, edit: impl Fn(&Self) -> &Self) {
        self.git(&format!("checkout -q -b {name} main"));
        edit(self).commit(name);
        self.git("checkout -q main");
    }
}
