//! The real pdd, kept offline.

use super::{Project, Run, tool};

impl Project {
    /// With the settings that keep pdd from reaching any server but a model on loopback.
    pub fn offline(&self) -> Self {
        let settings = [
            ("MOCK_KEY", "x"),
            ("PDD_MODEL_DEFAULT", "openai/mock"),
            ("PDD_FORCE_LOCAL", "1"),
            ("PDD_AUTO_UPDATE", "false"),
            ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
            ("LITELLM_CACHE_DISABLE", "1"),
        ];
        // Only pdd's own folder and the system's, so that no agent program is within its reach.
        let folders = [
            tool("pdd").parent().unwrap().to_owned(),
            which::which("git").unwrap().parent().unwrap().to_owned(),
            "/usr/bin".into(),
            "/bin".into(),
        ];
        let project = settings
            .iter()
            .fold(self.with("PATH", std::env::join_paths(folders).unwrap()), |project, (name, value)| {
                project.with(name, value)
            });
        project.use_model_at("http://127.0.0.1:9");
        project
    }

    pub fn use_model_at(&self, url: &str) {
        let header = "provider,model,input,output,coding_arena_elo,base_url,api_key,max_reasoning_tokens,structured_output,reasoning_type";
        self.at(self.outside("")).write(
            ".pdd/llm_model.csv",
            format!("{header}\nOpenAI,openai/mock,1.0,2.0,1300,{url}/v1,MOCK_KEY,0,True,none\n"),
        );
    }

    pub fn pdd(&self, arguments: &str) -> Run {
        Run::of(self.command(tool("pdd"), &format!("--force --local --no-core-dump {arguments}")))
    }

    /// How `pdd reconcile` classifies each unit.
    pub fn reconciled(&self) -> Vec<String> {
        let report = self.pdd("reconcile --json").exits(0).json();
        report["units"]
            .as_array()
            .unwrap()
            .iter()
            .map(|unit| unit["classification"].as_str().unwrap().to_owned())
            .collect()
    }
}
