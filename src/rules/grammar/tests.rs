use proptest::prelude::*;

use super::culprit::Culprit;
use crate::Rules;
use crate::rules::schema::grammar::Scope;
use crate::rules::schema::{Category, template};

fn rules() -> Rules {
    Rules::builtin().unwrap()
}

/// The title, fixes and next check for `message`, with its facts filled in.
fn advice(rules: &Rules, message: &str) -> Vec<String> {
    let reading = rules.grammar().read(None, message).unwrap();
    let wording = reading.wording(rules.grammar().product(message), false);
    let fill = |text: &String| {
        template::fill(text, |placeholder| {
            let fact = reading.facts().find(|(name, _)| *name == placeholder.name);
            fact.map(|(_, place)| &message[place]).or(placeholder.fallback).unwrap().into()
        })
    };
    [&wording.title].into_iter().chain(&wording.fix).chain([&wording.next_check]).map(fill).collect()
}

#[test]
fn every_example_is_read_as_its_entry() {
    assert_eq!(rules().grammar().failed_examples(), []);
}

#[test]
fn the_title_names_the_speaker_the_object_and_the_end_of_the_chain() {
    let message = format!(
        "E0301 10:00:00.1 7 a.go:1] \"RunPodSandbox failed\" err=\"{}plugin type=\\\"calico\\\" failed (add): \
         stat /var/lib/calico/mtu: permission denied\" pod=\"a/b\"",
        "failed to go on: ".repeat(900)
    );
    assert_eq!(
        advice(&rules(), &message)[0],
        "Calico is denied access to /var/lib/calico/mtu: plugin type=\\\"calico\\\" failed (add): \
         stat /var/lib/calico/mtu: permission denied"
    );
}

#[test]
fn the_mode_or_else_the_speaker_says_whose_trouble_it_is() {
    let rules = rules();
    for (program, message, category, scope) in [
        (Some("containerd"), "open /a: permission denied", Category::Runtime, Scope::Node),
        (Some("containerd"), "write /a: no space left on device", Category::Disk, Scope::Node),
        (Some("myapp"), "open /var/lib/kubelet/a: permission denied", Category::Unknown, Scope::Bystander),
        (Some("myapp"), "dial tcp 20.1.2.3:443: i/o timeout", Category::Egress, Scope::Bystander),
        (Some("myapp"), "write /a: no space left on device", Category::Disk, Scope::Node),
        (None, "Failed to pull image \"a.io/b:1\": not found", Category::Download, Scope::Workload),
        (None, "Failed to pull image \"a.io/b:1\": lookup a.io: no such host", Category::Dns, Scope::Node),
        (None, "Readiness probe failed: 10.0.0.1:80: connection refused", Category::Unknown, Scope::Workload),
        (None, "Code=\"NeverSeenBefore\" Message=\"Pick two.\"", Category::AzurePlatform, Scope::Request),
        (Some("kernel"), "NVRM: Xid (PCI:0001:00:00): 31, pid=79, a", Category::Gpu, Scope::Workload),
    ] {
        let reading = rules.grammar().read(program, message).unwrap();
        assert_eq!((reading.category(), reading.scope()), (category, scope), "{message}");
    }
    assert!(rules.grammar().read(Some("myapp"), "it went wrong").is_none());
}

#[test]
fn a_reason_outranks_an_exit_and_an_exit_a_routine_line() {
    let rules = rules();
    let rank = |message| rules.grammar().read(Some("kubelet"), message).unwrap().rank();
    assert!(rank("unknown flag: --a") > rank("open /a: no such file"));
    assert!(rank("open /a: no such file") > rank("exit status 1"));
    assert!(rank("exit status 1") > rank("context canceled"));
}

#[test]
fn a_missing_command_is_not_who_speaks() {
    let rules = rules();
    for message in [
        "/opt/a.sh: line 9: tuneKubeletLamp: command not found",
        "a.ps1 : The term 'New-HnsLamp' is not recognized as the name of a cmdlet",
    ] {
        assert_eq!(rules.grammar().read(None, message).unwrap().category(), Category::Script, "{message}");
        assert_eq!(rules.grammar().subject(message).unwrap().id, "program.shell");
    }
}

#[test]
fn a_modes_words_in_another_sense_do_not_state_it() {
    let rules = rules();
    for (message, mode) in [
        ("could not resolve the user of the container", "mode.not-found"),
        ("could not resolve lamp.example.com", "mode.host-unresolved"),
        ("SetPodAllocation failed: permission denied", "mode.denied"),
        ("rpc error: code = InvalidArgument desc = no wick", "mode.invalid"),
        ("Error: invalid argument \"a\" for the wick", "mode.invalid"),
    ] {
        assert_eq!(rules.grammar().read(Some("containerd"), message).unwrap().id(), mode, "{message}");
    }
}

#[test]
fn a_pools_name_is_no_product() {
    assert_eq!(rules().grammar().product("aks-edge-12345678-vmss000000").unwrap().id, "product.aks");
}

#[test]
fn a_help_link_is_not_what_failed() {
    let title = &advice(&rules(), "Unable to resolve the name, see https://aka.ms/etcd for more")[0];
    assert!(title.starts_with("The name of a host does not resolve: "), "{title}");
}

#[test]
fn a_line_without_a_speaker_takes_that_of_its_paste() {
    let rules = rules();
    let subject = rules.grammar().subject("WALinuxAgent-2.9 starts\nExtHandler stops\nsystemd sees it");
    let reading = rules.grammar().read(None, "Not a directory: '/a'").unwrap().or_from(subject);
    assert_eq!((reading.category(), reading.id()), (Category::GuestAgent, "mode.missing-file"));
    let wording = reading.wording(None, false);
    assert!(wording.docs[0].ends_with("update-linux-agent") && wording.owner == "Cluster operator");
}

#[test]
fn advice_fits_the_product_and_the_system() {
    let rules = rules();
    assert!(advice(&rules, "kubelet: unknown flag: --a")[1].ends_with("reimage the node."));
    assert!(advice(&rules, "kubelet on nodeclaim b: unknown flag: --a")[1].contains("delete the NodeClaim"));
    let windows = advice(&rules, r"containerd: write C:\a: There is not enough space on the disk.");
    assert!(windows.last().unwrap().starts_with(r"Get-Content C:\k\containerd"));
}

#[test]
fn a_user_adds_a_program_and_is_told_of_mistakes() {
    let file = "[[program]]\nid = 'my.agent'\nname = 'the Acme agent'\nwords = ['acme']\ndepth = 2\ncategory = 'os'\n\
        why = 'It guards.'\nfix = 'Call Acme.'\nnext_check = 'acme status'\nmatches = ['acme: no']";
    let advice = advice(&Rules::with_file(file).unwrap(), "acme: open /a: no such file");
    assert!(advice[0].starts_with("The Acme agent needs /a") && advice[2] == "Call Acme.");
    for (right, wrong, problem) in [
        ("Call Acme.", "Call {vendor}.", "mine.toml:1: my.agent: the grammar offers no {vendor}"),
        ("['acme']", "['a*me']", "`*` only last"),
        ("['acme: no']", "[]", "needs an example"),
    ] {
        let error = Rules::with_file(&file.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn a_trace_names_its_culprit() {
    let rules = rules();
    let culprit = |trace: &'static str| rules.grammar().culprit(&trace.lines().collect::<Vec<_>>());
    let in_module = "Call Trace:\n dump_stack+0x1/0x2\n ? old+0x1/0x2 [stale]\n open_it+0x1/0x2 [cifs]";
    assert!(matches!(culprit(in_module), Some(Culprit::Module("cifs"))));
    let built_in = "[ 1.5] __schedule+0x1/0x2\n[ 1.5] jbd2_log_wait.part.0+0x1/0x2\n---[ end\n a+0x1/0x2 [b]";
    assert!(matches!(culprit(built_in), Some(Culprit::Function("jbd2_log_wait"))));
    let go = "panic: a\n\ngoroutine 1 [running]:\nk8s.io/apimachinery/pkg/util/runtime.logPanic({0x1})\n\
        panic({0x1, 0x2})\nnet/http.(*conn).serve(0x1)\n\t/go/a.go:1 +0x1\nk8s.io/b/vendor/acme.io/c/d.(*E).F(...)";
    assert!(matches!(culprit(go), Some(Culprit::Package("acme.io/c/d"))));
    let xid = culprit("NVRM: Xid (PCI:0001:00:00): 74, pid=1");
    assert!(matches!(xid, Some(Culprit::Xid(74, Some(xid))) if xid.meaning.contains("NVLink")));
    assert!(culprit("nothing to see").is_none());
}

#[test]
fn facts_lie_on_characters_whatever_the_message() {
    let rules = rules();
    let config = ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() };
    let parts = "(kubelet|no such file|not found|i/o timeout|Code=NoRoom|Message=|err=\"|: unknown|: command not found|/a|é{1,90}|: |\\. |\\] |[\"' \n\\\\]){0,16}";
    proptest!(config, |(message in parts)| {
        for (_, place) in rules.grammar().read(Some("kubelet"), &message).unwrap().facts() {
            prop_assert!(message.get(place).is_some());
        }
    });
}
