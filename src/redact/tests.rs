use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const SYSLOG: &str = "Mar 02 18:51:01 node-0 docker[261]: ";
const BODY: &str = "MIIEowIBAAKCAQEAu7Zq3Xk9vT2mB8cRw5LpYh0dNf6GsJ1aQe4UiKo7VxHt3PzW";

fn quotes(lines: &[impl ToString]) -> Vec<String> {
    let lines: Vec<String> = lines.iter().map(ToString::to_string).collect();
    let passage = Passage::new(&lines);
    (0..lines.len()).map(|index| passage.excerpt(index, 0..0).to_string()).collect()
}

/// Each secret stands between « and ».
#[test]
fn masks_the_secret_and_nothing_else() {
    for marked in [
        "+ '[' -n «ab12cd.0123456789uvwxyz» ']'",
        r"role=agent\\n+ '[' -n «ab12cd.0123456789uvwxyz» ']'\\n+ chmod 0644",
        r"tokens:\n«ab12cd.0123456789uvwxyz»",
        "«cd.0123456789uvwxyz» ']'",
        "+ '[' -n «ab12cd.01234567»",
        "+ echo «LS0tLS1CRUdJTiBSU0E=»",
        "+ echo «aHVudGVyMg==»",
        "+ docker login -u 0f1e2d3c -p «hunter» contoso.azurecr.io",
        r"+ docker login -p '«it'\''s mine»' contoso.azurecr.io",
        "+ curl -sSu admin:«hunter» -Uproxy:«two» https://a.example",
        "+ /usr/bin/curl -uadmin:«hunter» -H 'Ocp-Apim-Subscription-Key: «0123456789abcdef0123456789abcdef»'",
        "out=$(sshpass -p «hunter» ssh node) && x=`curl.exe -sSu admin:«two» a.example`",
        "+ tool --pass «hunter» DB_PWD=«two»",
        "az login --service-principal -u app -p=«a;b&c» --tenant t",
        "sshpass -p«Hunter2» ssh node",
        "echo «two words» | realm join -U admin corp.example",
        "-AADClientSecret ''«c2VjcmV0»'' -AgentKey «abc123» -Location westus",
        "ConvertTo-SecureString '«hunter»' -AsPlainText",
        r#"["--client-secret", "«hunter»"]"#,
        r#"{"aadClientId": "msi", "aadClientSecret": "«a\"b c»", "location": "westus"}"#,
        r#"{\"aadClientSecret\":\"«hunter»\",\"cloud\":\"x\"}"#,
        r#""servicePrincipalClientSecret": {"value": "«hunter»"}"#,
        r#"{"auths":{"r.example":{"auth":"«dTpw»"}}}"#,
        "“password”:\u{a0}“«hunter»”",
        "  password: «hunter»",
        "<UserPassword>«hunter 2»</UserPassword>",
        "+ export 'ADMIN_PASSWORD=«two words»'",
        "AccountName=logs;AccountKey=«abc+def==»;EndpointSuffix=core.windows.net",
        "grant_type=refresh_token&refresh_token=«0.AXoA»&service=r.example",
        "GET https://s.blob.core.windows.net/c?se=2024&sig=«Ab%2Bc%3D»&sp=r: 403",
        r"https://s.example/c?se=2024\u0026sig=«Ab%2Bc%3D»\u0026sp=r",
        "next=https%3A%2F%2Fs.example%2Fc%3Fsig%3D«Ab%252Bc»%26sp%3Dr",
        "> Proxy-Authorization: Basic «dTpw»",
        "map[Authorization:[Bearer «abc»] Accept:[*/*]]",
        "got «eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln».",
        "HTTPS_PROXY=http://«svc:p@ss/w#r'd»@proxy.example:3128/",
        "'http://«CORP\\me:12/3»@10.0.0.4:8080' and http://«u:two words»@proxy:80",
        "https_proxy=«svc:hunter»@proxy.example:3128",
        "curl -U svc:«hunter» https://mcr.microsoft.com",
        "+ '[' «abc8Q~aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa» ']'",
        "no cloud named \"«NOT2A3REAL4KEY5XNOT2A3REAL4KEY5XNOT2A3REAL4KEY5X»\"",
    ] {
        let expected: String = marked
            .split(['«', '»'])
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { part } else { MASK })
            .collect();
        assert_eq!(Redacted::new(&marked.replace(['«', '»'], "")).as_str(), expected);
        assert_eq!(Redacted::new(&expected).as_str(), expected);
    }
}

#[test]
fn leaves_what_an_engineer_needs() {
    for text in [
        "Reset the service principal secret: az aks update-credentials --client-secret <secret>",
        "The bootstrap token expired. Pass --token to kubeadm, or set TOKEN=$NEW_TOKEN.",
        "failed to fetch anonymous token: Get \"https://r.example/oauth2/token?scope=pull\": EOF",
        "failed to refresh token: adal: StatusCode=400; failed to get token: i/o timeout",
        "no token: login.microsoftonline.com is unreachable; bad secret: AADSTS7000215 Invalid",
        "Www-Authenticate: Bearer realm=\"https://r.example/token\", Proxy auth using Basic with user 'svc'",
        "secret \"registry-login\" not found",
        "++ ERR_ORAS_IMDS_TOKEN=210 PWD=/var/lib/waagent --client-key=/etc/kubernetes/certs/client.key",
        "{\"aadClientSecret\": \"\", \"token\": null, \"useToken\": true}",
        "docker://mcr.microsoft.com:443/pause:3.6@sha256:a74290a8271ae16f7d8a6a2f2967fe27c050ef2f8e917fe54f28630eb0a5da08",
        "https://api.example:443/users/me@contoso.example ssh://azureuser@10.0.0.4:22",
        "/subscriptions/0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0/resourceGroups/MC_rg_k8s_westus2/providers/Microsoft.Compute",
        "/RESOURCEGROUPS/PRODUCTION1/PROVIDERS/MICROSOFT.COMPUTE 9A8B7C6D5E4F30211203F4E5D6C7B8A99A8B7C6D",
        "VMExtensionErrorK8SAPIServerDNSLookupFail AKSUbuntu-2204gen2containerd-202402.07.0",
        "myaks1.australiacentral.cloudapp.azure.com k8s-master.17d8a1b2c3d4e5f6",
        "ED25519 key fingerprint is SHA256:u7Zq3Xk9vT2mB8cRw5LpYh0dNf6GsJ1aQe4UiKo7VxH",
        "+ curl -fsSL -Huser-agent:me https://a.example",
        "+ mkdir -p /etc/kubernetes; date -u +%H:%M; docker run -u 1000:1000 -p 80:80; echo Succeeded",
        "expected -----BEGIN CERTIFICATE----- at the start",
    ] {
        assert_eq!(Redacted::new(text).as_str(), text);
    }
}

/// The texts of a file in `testdata/redaction` whose quotes are not as it marks them, or change when read back in.
fn wrongly_masked(file: &str) -> Vec<String> {
    let mut wrong = Vec::new();
    for marked in file.lines().filter(|line| !line.starts_with("# ")) {
        let parts = marked.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(index, part)| if index % 2 == 0 { part } else { MASK }).collect();
        let quotes = quotes(&marked.replace(['«', '»'], "").split('⏎').collect::<Vec<_>>());
        let reread: Vec<_> = quotes.iter().map(|quote| Redacted::new(quote).to_string()).collect();
        if !expected.split('⏎').map(str::trim).eq(&quotes) || reread != quotes {
            wrong.push(reread.join("⏎"));
        }
    }
    wrong
}

#[test]
fn masks_each_form_of_secret() {
    let wrong = wrongly_masked(include_str!("../../testdata/redaction/secrets.txt"));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn leaves_names_digests_and_paths() {
    let wrong = wrongly_masked(include_str!("../../testdata/redaction/harmless.txt"));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_password_that_is_a_word_spares_the_names_that_hold_it() {
    let lines = ["+ PGPASSWORD=postgres", "+ check postgres postgres.shop.svc /var/lib/postgres"];
    assert_eq!(quotes(&lines)[1], "+ check [redacted] postgres.shop.svc /var/lib/postgres");
}

#[test]
fn many_secrets_are_all_followed() {
    let line =
        |shape: &str| (10..40).map(|number| shape.replace('§', &format!("plum{number}"))).collect::<String>();
    assert_eq!(quotes(&[line("token=§ "), line("§ ")])[1], [MASK; 30].join(" "));
}

#[test]
fn follows_a_secret_over_lines() {
    let key = ["-----BEGIN RSA PRIVATE KEY-----", BODY, "A1b2", "-----END RSA PRIVATE KEY-----", "done"];
    assert_eq!(quotes(&key), [key[0], MASK, MASK, key[3], "done"]);
    assert_eq!(quotes(&key[2..]), [MASK, key[3], "done"]);
    let logged = quotes(&key.map(|line| format!("{SYSLOG}{line}")));
    assert_eq!(logged, [key[0], MASK, MASK, key[3], "done"].map(|line| format!("{SYSLOG}{line}")));
    assert_eq!(Redacted::new(&key.join("\\n")).as_str(), [key[0], MASK, MASK, key[3], "done"].join("\\n"));

    let shouted = quotes(
        &["name \"LS0TLS1CRUDJTIB", "QUJD0", "X1Y2\" is unknown"].map(|line| format!("{SYSLOG}{line}")),
    );
    assert_eq!(
        shouted,
        ["name \"[redacted]", MASK, "[redacted]\" is unknown"].map(|line| format!("{SYSLOG}{line}"))
    );

    assert_eq!(
        quotes(&["Get https://s.blob.core.windows.net/c?sig=Ab1", "Cd2%3D&sp=r: dial tcp"]),
        ["Get https://s.blob.core.windows.net/c?sig=[redacted]", "[redacted]&sp=r: dial tcp"]
    );
    assert_eq!(quotes(&["+ realm join -U admin corp", "+ echo hunter"])[1], "+ echo [redacted]");
    assert_eq!(quotes(&["+ echo hunter", "+ realm join -U admin corp"])[0], "+ echo [redacted]");
}

#[test]
fn a_secret_at_the_end_of_a_line_spares_the_next_message() {
    for next in ["curl: (22) error 403", "Failed to download", "+ exit 41", "> User-Agent: curl/7.81.0"] {
        assert_eq!(quotes(&["curl https://s.blob.core.windows.net/c?sig=Ab1", next])[1], next);
    }
}

#[test]
fn controls_go_before_secrets_are_sought() {
    let text =
        "\x1b[1;31mpass\u{200b}word\x1b[0m=\x1b]8;;http://x\x07hun\0ter\tok\r\nso \u{202e}\u{9b}2Jon\x1b";
    assert_eq!(Redacted::new(text).as_str(), "password=[redacted] ok so on");
}

#[test]
fn a_part_is_masked_where_it_overlaps_a_secret() {
    let lines = ["\x1b[31mproxy\x1b[0m http://svc:hunter@proxy.example:3128 refused".to_owned()];
    let passage = Passage::new(&lines);
    let part =
        |text: &str| lines[0].find(text).map(|at| passage.part(0, at..at + text.len()).to_string()).unwrap();
    assert_eq!(part("proxy.example"), "proxy.example");
    assert_eq!(part("unte"), MASK);
    assert_eq!(part("hunter@proxy.example"), "[redacted]@proxy.example");
    assert_eq!(passage.part(1, 0..4).as_str(), "");
}

#[test]
fn an_excerpt_spends_its_budget_around_the_focus() {
    let lines = [format!("  password={} {}HERE{}  ", "x".repeat(900), "é".repeat(500), "ü".repeat(500))];
    let passage = Passage::new(&lines);
    let at = lines[0].find("HERE").unwrap();
    assert_eq!(
        passage.excerpt(0, at..at + 4).as_str(),
        format!("…{}HERE{}…", "é".repeat(197), "ü".repeat(197))
    );
    assert_eq!(passage.excerpt(0, 0..1).as_str(), format!("password=[redacted] {}…", "é".repeat(379)));
    assert_eq!(passage.excerpt(0, usize::MAX..usize::MAX).as_str(), format!("…{}", "ü".repeat(399)));
    assert!(passage.excerpt(0, at..usize::MAX).starts_with("…HERE"));
}

/// Every digit is equally likely, as in a real key.
fn base64() -> impl Strategy<Value = String> {
    let digits: Vec<char> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    prop::collection::vec(prop::sample::select(digits), 64..600).prop_map(String::from_iter)
}

/// A secret, and the lines that carry it.
fn planted() -> impl Strategy<Value = (String, String)> {
    let carried = |secret: &'static str, carriers: &'static [&'static str]| {
        (secret, prop::sample::select(carriers))
            .prop_map(|(secret, carrier)| (carrier.replace('§', &secret), secret))
    };
    prop_oneof![
        carried("[a-z0-9]{6}\\.[a-z0-9]{16}", &["+ '[' -n § ']'", "§", "token: \"§\""]),
        carried("LS0tLS1CRUdJT[A-Za-z0-9+/]{20,600}", &["+ echo §", "KEY=§"]),
        carried("LS0TLS1CRUDJT[A-Z0-9+/]{20,600}", &["name \"§\""]),
        carried(
            "[A-Za-z0-9+/]{20,600}",
            &["\"customData\":\"§\"", "-----BEGIN PRIVATE KEY-----\n§\n-----END"]
        ),
        base64().prop_map(|secret| (secret.clone(), secret)),
        carried(
            "eyJ[A-Za-z0-9_-]{20}\\.eyJ[A-Za-z0-9_-]{20,300}\\.[A-Za-z0-9_-]{43}",
            &["§", "access_token=§"]
        ),
        carried("[A-Za-z0-9]{3}8Q~[A-Za-z0-9_~.-]{34}", &["+ echo §", "§"]),
        carried(
            "([A-Za-z0-9]{10}%2B){4}%3D",
            &["https://s.example/c?sv=1&sig=§&sp=r", "https://s.example/c?sig=§"]
        ),
        carried("[A-Za-z0-9]{16,40}", &["Proxy-Authorization: Basic §", "-H 'Authorization: Bearer §'"]),
        carried(
            "[A-Z][0-9]([A-Za-z0-9]{2}[0-9][!#$*+./?@^_~-]){3,6}[a-z]",
            &[
                "+ docker login -u app -p § r.example",
                "-AADClientSecret '§'",
                "\"aadClientSecret\": \"§\",",
                "password=§",
                "password: §",
                "http://svc:§@proxy.example:3128/",
                "+ echo §\n+ realm join -U admin corp.example",
            ]
        ),
    ]
}

#[derive(Clone, Debug)]
enum Disguise {
    None,
    Json(usize),
    Percent,
    Wrapped(usize),
    Coloured(usize),
}

impl Disguise {
    fn apply(&self, text: &str) -> String {
        let chunks = |width: usize, joint: &str| {
            let split =
                |line: &str| line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect();
            text.lines()
                .map(split)
                .map(|pieces: Vec<String>| pieces.join(joint))
                .collect::<Vec<_>>()
                .join("\n")
        };
        match *self {
            Self::None => text.to_owned(),
            Self::Json(depth) => {
                (0..depth).fold(text.to_owned(), |text, _| serde_json::to_string(&text).unwrap())
            }
            Self::Percent => {
                text.bytes()
                    .map(|b| {
                        if b.is_ascii_alphanumeric() {
                            char::from(b).to_string()
                        } else {
                            format!("%{b:02X}")
                        }
                    })
                    .collect()
            }
            Self::Wrapped(width) => chunks(width, "\n"),
            Self::Coloured(width) => chunks(width, "\x1b[0m\u{200b}"),
        }
    }
}

fn disguise() -> impl Strategy<Value = Disguise> {
    prop_oneof![
        Just(Disguise::None),
        (1..3_usize).prop_map(Disguise::Json),
        Just(Disguise::Percent),
        (60..130_usize).prop_map(Disguise::Wrapped),
        (1..30_usize).prop_map(Disguise::Coloured),
    ]
}

const SURROUNDINGS: &str =
    "(([a-z]{1,9}|é|error:|10\\.0\\.0\\.4|/var/log|\"a\"|x=1|50%|https://h:1/p) ){0,90}";
const DEBRIS: &str = "(password|token|sig|echo|login|name|value|\\+ |key|Cookie|-p|-u|Bearer|eyJ|-----END |://|\\[redacted\\]|realm join|%2|\\\\n|\
    [ \n\"'\\\\:=@&<>\x1b\\[é…]|[a-zA-Z0-9]{1,9}){0,120}";

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_planted_secret_never_survives(
        (carrier, secret) in planted(),
        before in SURROUNDINGS,
        after in SURROUNDINGS,
        disguise in disguise(),
        start in 0..900_usize,
        length in 0..500_usize,
    ) {
        let after = if carrier.contains("realm") { String::new() } else { after };
        let text = disguise.apply(&format!("{before}{carrier} {after}"));
        let lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let passage = Passage::new(&lines);
        let focus = start..start + length;
        let mut shown = vec![Redacted::new(&text)];
        shown.extend((0..lines.len()).flat_map(|at| [passage.excerpt(at, focus.clone()), passage.part(at, focus.clone())]));
        for piece in secret.as_bytes().windows(8).map(|piece| str::from_utf8(piece).unwrap()) {
            let disguised = disguise.apply(piece);
            let leak = shown.iter().find(|quote| quote.contains(piece) || quote.contains(&disguised));
            prop_assert!(leak.is_none(), "{piece} survives in {leak:?}");
        }
    }

    #[test]
    fn any_quote_is_short_plain_and_final(text in DEBRIS, start in 0..600_usize, end in 0..600_usize) {
        let whole = Redacted::new(&text);
        prop_assert_eq!(&Redacted::new(&whole), &whole);
        let lines = [text];
        let passage = Passage::new(&lines);
        for quote in [passage.excerpt(0, start..end), passage.part(0, start..end)] {
            prop_assert!(quote.chars().count() <= EXCERPT_CHARS && !quote.contains(char::is_control));
            prop_assert_eq!(&Redacted::new(&quote), &quote);
        }
    }
}
