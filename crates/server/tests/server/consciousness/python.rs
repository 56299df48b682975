use ingrain_scripted::Answer;
use tokio::process::Command;

use crate::fixture::*;

const CLIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../clients/python");

#[tokio::test]
#[ignore = "needs Python, with pip and flit_core"]
async fn the_python_client_works_once_installed_from_its_wheel() {
    let (fixture, scratch) = (Fixture::start().await, tempfile::TempDir::new().unwrap());
    fixture.model.respond_with(|_| Some(Answer::text("True")));
    let python = async |arguments: &[&str]| {
        let output =
            Command::new(std::env::var("INGRAIN_TEST_PYTHON").unwrap_or_else(|_| "python3".to_owned()))
                .args(arguments)
                .current_dir(scratch.path())
                .env("PYTHONPATH", "installed")
                .env("INGRAIN_URL", format!("http://{}", fixture.address))
                .env("INGRAIN_HOME", fixture.home.path())
                .env_remove("INGRAIN_TOKEN")
                .output();
        let output = output.await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    python(&["-m", "pip", "wheel", "--no-index", "--no-build-isolation", CLIENT]).await;
    python(&[
        "-m",
        "pip",
        "install",
        "--no-index",
        "--find-links=.",
        "--target=installed",
        "consciousness-client",
    ])
    .await;
    python(&[&format!("{CLIENT}/tests/against_server.py")]).await;
}
