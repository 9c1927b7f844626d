//! Fields, keys, routes and options are as public as a function: a model that leaves one out unasked does not remove it.

use crate::support::Project;
use crate::support::calc::{CODE, PROMPT};
use crate::sync_fit::synced;
use crate::sync_names::{ADD_COUNT, COUNT};
use crate::sync_statements::{merges, prepared, work};
use crate::sync_unasked::only_gains_count;

/// Syncs generated code that has no hand edit.
fn generated(language: &str, file: &str, [first, answer]: [&str; 2], request: &str) -> Option<String> {
    let (is_synced, code) = synced(language, file, [first, &format!("// Mine.\n{first}"), answer], request);
    is_synced.then(|| code.replacen("// Mine.\n", "", 1))
}

fn server(paths: &[&str]) -> String {
    let route = |path: &&str| {
        format!(
            "app.get('{path}', (req, res) => {{\n  const rows = load('{path}');\n  res.json(rows);\n  res.end();\n}});\n\n"
        )
    };
    format!("const app = express();\n\n{}app.listen(3000);\n", paths.iter().map(route).collect::<String>())
}

fn served([first, answer]: [&[&str]; 2], request: &str) -> Option<String> {
    generated("javascript", "calc.js", [&server(first), &server(answer)], request)
}

#[test]
fn a_route_stays_beside_the_new_one_that_took_its_place() {
    let (first, request) = (["/users", "/orders"], "GET /orders/open lists the open ones.\n");
    let all = Some(server(&["/users", "/orders", "/orders/open"]));
    assert_eq!(served([&first, &["/users", "/orders/open"]], request), all);
    assert_eq!(served([&first, &["/orders", "/orders/open"]], request), all);
}

#[test]
fn only_the_route_that_a_request_removes_goes() {
    let first = ["/users", "/orders", "/health"];
    assert_eq!(served([&first, &["/health"]], "Remove the /orders route.\n"), Some(server(&["/users", "/health"])));
    let moved = ["/users", "/sales", "/health"];
    assert_eq!(served([&first, &moved], "Move /orders to /sales.\n"), Some(server(&moved)));
    let prefixed = ["/v1/users", "/v1/orders", "/v1/health"];
    assert_eq!(served([&first, &prefixed], "All routes live under /v1.\n"), Some(server(&prefixed)));
}

#[test]
fn a_route_stays_inside_the_function_that_builds_the_app() {
    let app = |names: &[&str]| {
        let route =
            |name: &&str| format!("@app.route('/{name}')\ndef {name}():\n    rows = load('{name}')\n    return rows\n");
        work(&format!("app = Flask(job)\n{}return app", names.iter().map(route).collect::<String>()))
    };
    let (first, request) = (app(&["users", "orders"]), "`work` also serves /health.");
    let own = format!("# Mine.\n{first}");
    for answer in [app(&["users", "health"]), app(&["orders", "health"])] {
        merges([&first, &own, &answer], request, &format!("# Mine.\n{}", app(&["users", "orders", "health"])));
    }
}

#[test]
fn an_option_stays_and_sync_says_so() {
    let options = |names: &[&str]| {
        let lines: String = names.iter().map(|name| format!("job.add_argument('--{name}')\n")).collect();
        work(&format!("{lines}return job.parse_args()"))
    };
    let (first, answer) = (options(&["input", "verbose"]), options(&["input", "limit"]));
    let project = prepared([&first, &format!("# Mine.\n{first}"), &answer], "`work` takes --limit.");
    project.run("sync calc").exits(0).says("kept as you had it: add_argument --verbose");
    assert_eq!(project.read(CODE), format!("# Mine.\n{}", options(&["input", "verbose", "limit"])));
}

#[test]
fn a_key_stays_in_a_public_table() {
    for table in ["CODES = {'ok': 200, 'gone': 410}\n", "CODES = {\n    'ok': 200,\n    'gone': 410\n}\n"] {
        only_gains_count(table, "CODES = {'ok': 200}\n");
    }
    let (first, answer) = ("CODES = {\n    'ok': 200,\n    'gone': 410,\n}\n", "CODES = {\n    'ok': 200,\n}\n");
    for request in ["`CODES` no longer has gone.", "`CODES` has only the successes."] {
        merges([first, &format!("# Mine.\n{first}"), answer], request, &format!("# Mine.\n{answer}"));
    }
    let (private, answer) = (format!("_{first}"), format!("_{answer}{COUNT}"));
    merges([&private, &format!("# Mine.\n{private}"), &answer], ADD_COUNT, &format!("# Mine.\n{answer}"));
}

#[test]
fn a_field_or_a_variant_stays_in_each_language() {
    let types = [
        ("typescript", "calc.ts", "export interface User {\n", "  NAME: string;\n"),
        ("typescript", "calc.ts", "export enum User {\n", "  NAME = 'NAME',\n"),
        ("rust", "src/calc.rs", "pub struct User {\n", "    #[serde(default)]\n    pub NAME: String,\n"),
        ("rust", "src/calc.rs", "pub enum User {\n", "    NAME(u32),\n"),
        ("go", "calc.go", "package calc\n\ntype User struct {\n", "\tNAME string\n"),
    ];
    for (language, file, head, member) in types {
        let code = |names: &[&str]| {
            format!("{head}{}}}\n", String::from_iter(names.iter().map(|name| member.replace("NAME", name))))
        };
        let result =
            generated(language, file, [&code(&["Id", "Nick"]), &code(&["Id", "Email"])], "`User` has an `Email`.\n");
        assert_eq!(result, Some(code(&["Id", "Nick", "Email"])), "{head}");
    }
}

#[test]
fn the_function_that_sets_a_field_stays_with_it() {
    let first = "pub struct User {\n    pub id: u32,\n    pub age: u32,\n}\n\npub fn guest() -> User {\n    User { id: 0, age: 0 }\n}\n";
    let without = first.replace("    pub age: u32,\n", "").replace(", age: 0", "");
    let new = "\npub fn one() -> u32 {\n    1\n}\n";
    let sync = |answer: &str, request: &str| generated("rust", "src/calc.rs", [first, answer], request);
    assert_eq!(sync(&format!("{without}{new}"), "Add `one()`.\n"), Some(format!("{first}{new}")));
    assert_eq!(sync(&without.replace("id: 0", "id: 99"), "`guest` has the id 99.\n"), None);
    assert_eq!(sync(&without, "Remove the age.\n"), Some(without.clone()));
}

/// Syncs generated Python code after an edit to the prompt's only sentence.
pub fn after_rewording([old, new]: [&str; 2], [first, answer]: [&str; 2]) -> String {
    let project = Project::repository();
    project.write_calc().write(PROMPT, old).write(CODE, first).commit("Add");
    let project = project.with_stand_in();
    project.write(PROMPT, new).home().write("forgetful", answer);
    project.syncs("calc");
    project.read(CODE)
}

#[test]
fn a_field_stays_with_its_uses_as_long_as_the_prompt_names_it() {
    let code = |names: &[&str]| {
        let fields: String = names.iter().map(|name| format!("    {name}: str\n")).collect();
        let entries: String = names.iter().map(|name| format!("        '{name}': task.{name},\n")).collect();
        format!("class Task:\n{fields}\n\ndef to_dict(task):\n    return {{\n{entries}    }}\n")
    };
    let (old, first) = ("`Task` has title, owner and notes.\n", code(&["title", "owner", "notes"]));
    let (more, all) = ("`Task` has title, owner, tags and notes.\n", code(&["title", "owner", "tags", "notes"]));
    assert_eq!(after_rewording([old, more], [&first, &code(&["title", "tags", "notes"])]), all);
    let fewer = code(&["title", "owner"]);
    assert_eq!(after_rewording([old, "`Task` has title and owner.\n"], [&first, &fewer]), fewer);
}

#[test]
fn a_key_of_a_result_stays_only_if_the_prompt_names_it() {
    let code = |names: &[&str]| {
        let entries: String = names.iter().map(|name| format!("    '{name}': job.{name},\n")).collect();
        work(&format!("return {{\n{entries}}}"))
    };
    let prompts = ["`work` gives the id and the name.\n", "`work` gives the id, the name and the role.\n"];
    let result = after_rewording(prompts, [&code(&["id", "name", "size"]), &code(&["id", "role"])]);
    assert_eq!(result, code(&["id", "name", "role"]));
}

#[test]
fn a_route_brings_its_handler_and_may_change_its_method() {
    let code = |routes: &[(&str, &str)]| {
        let line = |(path, name): &(&str, &str)| format!("\tmux.HandleFunc(\"{path}\", s.{name})\n");
        let method = |(_, name): &(&str, &str)| format!("\nfunc (s *Server) {name}() {{\n\t{name}All(s)\n}}\n");
        let [lines, methods] = [routes.iter().map(line).collect::<String>(), routes.iter().map(method).collect()];
        format!("package calc\n\nfunc (s *Server) Routes(mux *Mux) {{\n{lines}}}\n{methods}")
    };
    let (list, debug, remove) = (("GET /links", "list"), ("GET /debug", "debug"), ("DELETE /links", "remove"));
    let sync = |answer: &str, request: &str| generated("go", "calc.go", [&code(&[list, debug]), answer], request);
    assert_eq!(sync(&code(&[list, remove]), "DELETE /links removes all.\n"), Some(code(&[list, debug, remove])));
    assert_eq!(sync(&code(&[list]), "The debug endpoint is gone.\n"), Some(code(&[list])));
    let posted = code(&[list, ("POST /debug", "debug")]);
    assert_eq!(sync(&posted, "Use POST for /debug.\n"), Some(posted.clone()));
}

#[test]
fn a_function_may_become_a_method() {
    let class = "class Task:\n    due = None\n";
    let first = format!("{class}\n\ndef is_late(task, today):\n    return task.due < today\n");
    let prompts = ["is_late(task, today) tells if it is.\n", "Task has a method is_late(today) that tells if it is.\n"];
    for body in ["return self.due < today", "late = compare(self.due, today)\n        return bool(late)"] {
        let answer = format!("{class}\n    def is_late(self, today):\n        {body}\n");
        assert_eq!(after_rewording(prompts, [&first, &answer]), answer);
    }
}

#[test]
fn a_field_goes_if_a_request_is_about_it_in_whatever_words() {
    let code = |fields: &str| format!("export interface Cart {{\n  items: Item[];\n{fields}}}\n");
    let cases = [
        ("  giftWrap: boolean;\n", "", "Gift wrapping has been discontinued.\n"),
        ("  width: number;\n  height: number;\n", "  size: number;\n", "Width and height collapse into one size.\n"),
        ("  compact: boolean;\n", "  variant: string;\n", "Swap the compact flag for a variant.\n"),
    ];
    for (old, new, request) in cases {
        assert_eq!(generated("typescript", "calc.ts", [&code(old), &code(new)], request), Some(code(new)));
    }
    let (first, answer) = (code("  name: string;\n"), code("  lastName: string;\n"));
    let both = code("  name: string;\n  lastName: string;\n");
    assert_eq!(generated("typescript", "calc.ts", [&first, &answer], "A cart has a last name.\n"), Some(both));
}

#[test]
fn a_function_keeps_the_decorator_that_makes_it_a_route() {
    let health = |decorator: &str| format!("app = Flask()\n\n\n{decorator}def health():\n    return 'ok'\n");
    let (first, respelled) = (health("@app.route('/health')\n"), health("@app.get('/health')\n"));
    only_gains_count(&first, &health(""));
    merges(
        [&first, &format!("# Mine.\n{first}"), &format!("{respelled}{COUNT}")],
        ADD_COUNT,
        &format!("# Mine.\n{respelled}{COUNT}"),
    );
}

#[test]
fn options_go_with_the_parser_that_held_them() {
    let first = "def main():\n    parser = ArgumentParser()\n    parser.add_argument('--min')\n    run(parser.parse_args().min)\n";
    let answer = "@command()\n@option('--min', 'least')\ndef main(least):\n    run(least)\n";
    let old = "A command with --min.\n";
    assert_eq!(after_rewording([old, &format!("{old}\nUse click instead of argparse.\n")], [first, answer]), answer);
}

#[test]
fn a_key_stays_in_a_variable_that_is_returned() {
    let code = |entries: &str| work(&format!("note = {{'title': job.title, {entries}}}\nreturn send(note)"));
    let old = "`work` makes a note from title and body.\n";
    let versions = [code("'body': job.body"), code("'tags': []")];
    let result = after_rewording([old, &format!("{old}\nNotes have tags.\n")], [&versions[0], &versions[1]]);
    assert_eq!(result, code("'body': job.body, 'tags': []"));
}
