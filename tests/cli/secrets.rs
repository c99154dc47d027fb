//! No secret leaves, in any format, wherever it stands around the line that is quoted.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{command, finish, paste, seeded};

/// The secret, and the text that carries it.
fn planted() -> impl Strategy<Value = (String, String)> {
    let carried = |secret: &'static str, carrier: &'static str| {
        secret.prop_map(move |it| (it.clone(), carrier.replace("{}", &it))).boxed()
    };
    prop_oneof![
        carried("[a-z0-9]{3}[0-9][a-z][a-z0-9]{11}", "token abc123.{}"),
        carried("[A-Za-z0-9]{16}", "http://svc:{}@proxy.corp.example:3128/"),
        carried("[A-Za-z0-9]{40}", "https://a.blob.core.windows.net/c?sv=2020&sig={}%3D"),
        carried("[A-Za-z0-9]{40}", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQp{}"),
        carried("[A-Za-z0-9]{30}", "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiIxIn0.{}"),
        carried("[A-Za-z0-9]{14}", "docker login -u me -p {} r.example"),
        carried("[A-Za-z0-9]{14}", "\"aadClientSecret\": \"{}\""),
    ]
}

/// Places that reach a title, a fact, a quote, a quote's neighbours and the timeline.
const PLACES: [&str; 5] = [
    "+ /opt/bin/tool {}\nit broke\n+ exit 199",
    "+ /opt/bin/tool\nit broke on {}\n+ exit 199",
    "+ retrycmd_if_failure 1 1 1 {}\n+ exit 199",
    "{}\ncurl: (6) Could not resolve host: mcr.microsoft.com\n{}",
    "kubelet[1]: E0304 10:00:10.1 1 run.go:74] \"command failed\" err=\"failed to run Kubelet: {}\"",
];

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_planted_secret_never_survives(
        (secret, carrier) in planted(),
        place in select(PLACES.to_vec()),
        words_before in 0_usize..90,
        escapes in any::<bool>(),
        format in select(vec!["text", "brief", "json", "markdown", "html"]),
    ) {
        let text = place.replace("{}", &format!("{}{carrier}", "word ".repeat(words_before)));
        let text = if escapes { serde_json::to_string(&format!("\n{text}")).unwrap() } else { text };
        let run = finish(command().args(["-vv", "--format", format, "-"]).write_stdin(text));
        prop_assert_eq!(run.status, 1);
        let printed = run.stdout + &run.stderr;
        prop_assert!(!printed.contains(&secret[..8]) && !printed.contains(&secret[secret.len() - 8..]), "{}", printed);
    }
}

/// Each form stands in the line that fails or above it, and below it. JSON holds all that any format shows.
#[test]
fn no_known_form_reaches_a_report() {
    const KUBELET: &str =
        "Mar  4 10:00:09 aks-1 kubelet[7]: E0304 10:00:09.1 7 run.go:74] \"command failed\" err=";
    let forms = include_str!("../../testdata/redaction/secrets.txt");
    for marked in forms.lines().filter(|line| !line.starts_with("# ")) {
        let form = marked.replace(['«', '»'], "").replace('⏎', "\n");
        let mut texts = vec![
            format!(
                "{form}\n/opt/enrol.sh: line 18: write error: No space left on device\n{form}\n+ exit 1\n"
            ),
            format!("+ /opt/bin/tool\n{form}\n+ exit 199\n"),
            format!("{KUBELET}{:?}\n", format!("failed to run Kubelet: {form}\n")),
        ];
        if !form.contains('\n') && !form.starts_with(['+', '<', '>']) {
            texts.push(format!("+ retrycmd_if_failure 1 1 1 {form}\nit broke\n+ exit 199\n"));
        }
        for text in texts {
            let report = serde_json::to_string(&paste(text.as_str())).unwrap();
            let leak = marked.split(['«', '»']).skip(1).step_by(2).find(|secret| report.contains(secret));
            assert_eq!(leak, None, "{text}\n{report}");
        }
    }
}

#[test]
fn a_password_that_looks_like_a_host_is_not_carried_out_of_its_command() {
    for tried in [
        "docker login -u a -p Winter.2024/x r.azurecr.io",
        "curl https://me:Winter,1@host.corp/a.tgz",
        "curl https://me:a@Winter.x/y@host.corp/a.tgz",
        "AZURE_CLIENT_SECRET=abc/Winter az login",
    ] {
        let trace = format!(
            "+ retrycmd_if_failure 3 1 5 {tried}\n+ timeout 5 {tried}\ncurl: (52) Empty reply from server\n+ exit 1"
        );
        let run = finish(command().args(["--format", "json", "-"]).write_stdin(trace));
        assert!(run.status == 1 && !run.stdout.contains("Winter"), "{}", run.stdout);
    }
}

#[test]
fn anonymizing_hides_a_host_name_with_no_dots() {
    let run = finish(
        command().args(["--anonymize", "-"]).write_stdin("curl: (5) Could not resolve proxy: corpproxy"),
    );
    assert!(run.status == 1 && !run.stdout.contains("corpproxy"), "{}", run.stdout);
}

#[test]
fn anonymizing_hides_the_customers_names() {
    let report = |args: &[&str]| {
        finish(command().args(["--format", "json", "testdata/nodes/silent-proxy"]).args(args)).stdout
    };
    let (plain, anonymous) = (report(&[]), report(&["--anonymize"]));
    for name in ["fabrikam", "aks-apps-65740840", "10.100.2.27"] {
        assert!(plain.contains(name) && !anonymous.contains(name), "{name}");
    }
    assert!(anonymous.contains("mcr.microsoft.com"));
}
