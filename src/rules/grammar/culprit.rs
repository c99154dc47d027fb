//! Who is to blame in a trace.

use super::Grammar;
use crate::rules::schema::grammar::Xid;

/// Starts of the kernel functions that report, schedule, lock or dispatch. They are in every trace.
const KERNEL_CORE: &str = "dump_|show_|panic|die|oops|warn|report_bug|handle_|exc_|asm_|do_|page_fault|no_context\
    |bad_area|kernelmode_|schedule|io_schedule|preempt|context_switch|switch_to|mutex_|rwsem_|down_|raw_spin|spin_\
    |native_|queued_|pv_|wait_|bit_wait|out_of_line|entry_|ret_from|syscall_|x64_sys|sys_|kthread|worker_thread\
    |process_one|irq|sysvec|apic_|smp_|hrtimer|watchdog|rcu_|nmi_|srso_|kmem_|kmalloc|kfree|slab_|memcpy|memset\
    |list_|el0|el1|call_timer|run_timer|softirq|cond_resched|finish_task";
/// Go packages that only pass a panic on.
const GO_RELAYS: [&str; 3] = ["k8s.io/apimachinery/pkg/util/", "k8s.io/klog", "github.com/sirupsen/logrus"];

/// Names are slices of the lines, and so log text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Culprit<'a> {
    /// A loadable kernel module.
    Module(&'a str),
    /// A function that is built into the kernel.
    Function(&'a str),
    /// A Go package.
    Package(&'a str),
    /// NVIDIA's error number, and its entry if the table has one.
    Xid(u16, Option<&'a Xid>),
}

impl std::fmt::Display for Culprit<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Module(name) => write!(f, "the module {name}"),
            Self::Function(name) => write!(f, "the function {name}"),
            Self::Package(name) => write!(f, "the package {name}"),
            Self::Xid(number, Some(xid)) => write!(f, "Xid {number}: {}", xid.meaning),
            Self::Xid(number, None) => write!(f, "Xid {number}"),
        }
    }
}

impl<'a> Grammar<'a> {
    /// The culprit of the trace that starts at the first of `lines`. They may keep their prefixes.
    pub(crate) fn culprit(self, lines: &[&'a str]) -> Option<Culprit<'a>> {
        let xid = lines.first().and_then(|line| xid_number(line));
        xid.map(|number| Culprit::Xid(number, self.xid(number)))
            .or_else(|| in_go(lines))
            .or_else(|| in_kernel(lines))
    }
}

/// `NVRM: Xid (PCI:0001:00:00): 79, pid=0`, or the device plugin's `Xid=79`
pub(super) fn xid_number(line: &str) -> Option<u16> {
    let (_, after) = line.split_once("Xid=").or_else(|| line.split_once("Xid (")?.1.split_once("): "))?;
    after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn in_kernel<'a>(lines: &[&'a str]) -> Option<Culprit<'a>> {
    let trace = lines.iter().take_while(|line| !line.contains("---[ end"));
    let frames: Vec<_> = trace.filter_map(|line| kernel_frame(line)).collect();
    let is_core =
        |name: &str| KERNEL_CORE.split('|').any(|core| name.trim_start_matches('_').starts_with(core));
    let function = || frames.iter().find(|(name, _)| !is_core(name)).map(|(name, _)| Culprit::Function(name));
    frames.iter().find_map(|(_, module)| module.map(Culprit::Module)).or_else(function)
}

/// `name+0x1a/0x90 [module]`. A frame after `?` is only a stale value on the stack.
fn kernel_frame(line: &str) -> Option<(&str, Option<&str>)> {
    let (before, after) = line.split_once("+0x")?;
    let name = before.rsplit([' ', ':', '\t']).next()?;
    let is_stale = before[..before.len() - name.len()].ends_with("? ");
    let module = after.split_once(" [").and_then(|(_, rest)| rest.split([']', ' ']).next());
    (after.contains("/0x") && !is_stale && !name.is_empty()).then_some((name.split('.').next()?, module))
}

fn in_go<'a>(lines: &[&'a str]) -> Option<Culprit<'a>> {
    let opens = |line: &&&str| line.contains("goroutine ") && line.trim_end().ends_with("]:");
    let stack = lines.iter().skip_while(|line| !opens(line)).skip(1).take_while(|line| !opens(line));
    stack.filter_map(|line| go_package(line)).find(|package| !is_go_core(package)).map(Culprit::Package)
}

/// `k8s.io/kubernetes/pkg/kubelet.(*Kubelet).Run(0xc0001, {0x1, 0x2})`
fn go_package(line: &str) -> Option<&str> {
    let (call, _) = line.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let function = call.rsplit([' ', '\t']).next()?.rsplit("/vendor/").next()?;
    let last = function.rfind('/').unwrap_or(0);
    Some(&function[..last + function[last..].find('.')?])
}

/// The standard library's paths have no domain.
fn is_go_core(package: &str) -> bool {
    let is_standard = package != "main" && !package.split('/').next().is_some_and(|root| root.contains('.'));
    is_standard || GO_RELAYS.iter().any(|relay| package.starts_with(relay))
}
