//! One small unit in several languages: `price` gets a fix, and `label` is asked for later.

use super::Project;
use super::calc::PDDRC;

pub const PROMPT_TEXT: &str =
    "Write a shop module.\n\n- price(cost, count) gives what to pay.\n- stock(shelf) gives the items on a shelf.\n";
pub const REQUEST: &str = "- label(name) gives the text for a tag.\n";

pub struct Language {
    name: &'static str,
    extension: &'static str,
    pub header: &'static str,
    pub price: &'static str,
    pub stock: &'static str,
    pub label: &'static str,
    /// The lines that a fix puts at the start of `price`, and of `stock`.
    pub fix: &'static str,
    pub other_fix: &'static str,
    /// Statements of `price` before and after fixes that change very little.
    pub subtle_fixes: &'static [(&'static str, &'static str)],
    /// A definition that holds `FIX` in a string.
    pub quoting: &'static str,
    /// `price` as a formatter leaves it.
    pub formatted_price: &'static str,
}

const LANGUAGES: [Language; 3] = [
    Language {
        name: "python",
        extension: "py",
        header: "",
        price: "def price(cost, count):\n    wait(\"30\")\n    audit((cost))\n    return cost * count\n\n\n",
        stock: "def stock(shelf):\n    return shelf.items\n\n\n",
        label: "def label(name):\n    return name.title()\n\n\n",
        fix: "    if count < 0:\n        raise ValueError(\"negative count\")\n",
        other_fix: "    refresh_inventory(shelf)\n",
        subtle_fixes: &[
            ("\"30\"", "30"),
            ("((cost))", "((cost,))"),
            ("wait(\"30\")\n    audit((cost))", "audit((cost))\n    wait(\"30\")"),
        ],
        quoting: "NOTE = '''\nFIX'''\n",
        formatted_price: "def price(\n    cost,\n    count,\n):\n    wait('30')\n    audit(cost)\n    return (cost *\n            count)\n\n",
    },
    Language {
        name: "typescript",
        extension: "ts",
        header: "",
        price: "export function price(cost: number, count: number) {\n  wait(\"30\");\n  audit((cost));\n  return cost * count;\n}\n\n",
        stock: "export function stock(shelf: Shelf) {\n  return shelf.items;\n}\n\n",
        label: "export function label(name: string) {\n  return name.toUpperCase();\n}\n\n",
        fix: "  if (count < 0) {\n    throw new Error(\"negative count\");\n  }\n",
        other_fix: "  refreshInventory(shelf);\n",
        subtle_fixes: &[("\"30\"", "30"), ("wait(\"30\");\n  audit((cost));", "audit((cost));\n  wait(\"30\");")],
        quoting: "const NOTE = `\nFIX`;\n",
        formatted_price: "export function price(\n    cost: number,\n    count: number,\n) {\n    wait('30')\n    audit(cost)\n    return cost * count\n}\n",
    },
    Language {
        name: "go",
        extension: "go",
        header: "package shop\n\n",
        price: "func price(cost int, count int) int {\n\twait(\"30\")\n\taudit((cost))\n\treturn cost * count\n}\n\n",
        stock: "func stock(shelf Shelf) []Item {\n\treturn shelf.items\n}\n\n",
        label: "func label(name string) string {\n\treturn strings.ToUpper(name)\n}\n\n",
        fix: "\tif count < 0 {\n\t\tpanic(\"negative count\")\n\t}\n",
        other_fix: "\trefreshInventory(shelf)\n",
        subtle_fixes: &[("\"30\"", "30"), ("wait(\"30\")\n\taudit((cost))", "audit((cost))\n\twait(\"30\")")],
        quoting: "const note = `\nFIX`\n",
        formatted_price: "func price(\n\tcost int,\n\tcount int,\n) int {\n\twait(`30`)\n\taudit(cost)\n\treturn cost *\n\t\tcount\n}\n",
    },
];

pub struct Shop {
    pub project: Project,
    pub language: &'static Language,
    pub prompt: String,
    pub code: String,
}

impl std::ops::Deref for Shop {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

/// Runs a scenario on a project that has no unit yet.
pub fn in_each_language_from_nothing(scenario: impl Fn(&Shop)) {
    for language in &LANGUAGES {
        let project = Project::repository();
        project.write(".pddrc", PDDRC);
        let prompt = format!("prompts/shop_{}.prompt", language.name);
        let code = format!("src/shop.{}", language.extension);
        scenario(&Shop { project: project.with_stand_in(), language, prompt, code });
    }
}

/// Runs a scenario on a committed unit in sync.
pub fn in_each_language(scenario: impl Fn(&Shop)) {
    in_each_language_from_nothing(|shop| {
        shop.write(&shop.prompt, PROMPT_TEXT).write(&shop.code, shop.first_code()).commit("Add shop");
        scenario(shop);
    });
}

impl Shop {
    pub fn first_code(&self) -> String {
        [self.language.header, self.language.price, self.language.stock].concat()
    }

    fn start_with(&self, function: &str, lines: &str) -> &Self {
        let signature = function.split_inclusive('\n').next().unwrap();
        self.replace(&self.code, signature, &format!("{signature}{lines}"));
        self
    }

    pub fn fix(&self) -> &Self {
        self.start_with(self.language.price, self.language.fix)
    }

    pub fn fix_stock(&self) -> &Self {
        self.start_with(self.language.stock, self.language.other_fix)
    }

    /// Asks for `label`, adds it, and has everything else as it was at first.
    pub fn regenerate(&self) -> &Self {
        self.append(&self.prompt, REQUEST).write(&self.code, self.first_code() + self.language.label);
        self
    }

    pub fn stamp(&self, command: &str) -> &Self {
        let fingerprint = format!(".pdd/meta/shop_{}.json", self.language.name);
        self.stamp_files(command, [&self.prompt, &self.code, &fingerprint]);
        self
    }

    /// Asks for `label`, and syncs with a model that knows of no fix. Returns the code.
    #[track_caller]
    pub fn sync_forgetfully(&self) -> String {
        self.home().write("forgetful", self.first_code() + self.language.label);
        self.append(&self.prompt, REQUEST).syncs("shop");
        let code = self.read(&self.code);
        assert!(code.contains(self.language.label.trim_end()), "{code}");
        code
    }
}
