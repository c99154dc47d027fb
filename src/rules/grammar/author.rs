//! Tells from a pasted text whether a part of a node printed it, or a program that stands outside the node.

use std::ops::Range;

use super::words::Words;
use super::{Grammar, LONGEST_MESSAGE, without_help_links};
use crate::logs::errors::azure_code;
use crate::rules::schema::Category;
use crate::rules::schema::grammar::{Program, Scope};

/// A longer line that ends in a colon is no heading.
const LONGEST_HEADING: usize = 40;

/// Who printed a line.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Author<'a> {
    /// The node, with the program whose pod printed it if that is known.
    Node(Option<&'a Program>),
    /// An application, a controller or a tool on a workstation.
    Outsider(&'a Program),
    /// Nothing shows that the node depends on it.
    Unknown,
}

impl<'a> Grammar<'a> {
    /// The side of which `text` has more phrases. A service or tool that anyone uses is on neither.
    pub(crate) fn author(self, text: &str) -> Option<Author<'a>> {
        let text = without_help_links(&text[..text.floor_char_boundary(LONGEST_MESSAGE)]);
        let words = Words::new(&text);
        // What makes nodes is a controller or a tool too.
        if self.0.products.iter().any(|product| words.has_any(&product.words)) {
            return Some(Author::Node(None));
        }
        // The runtime names the files of every image that it unpacks.
        let is_runtimes =
            self.insiders().any(|it| it.category == Category::Runtime && words.has_any(&it.words));
        let is_images = |place: &Range<usize>| is_runtimes && words.is_in_path(place);
        let (mut for_node, mut for_outsiders, mut likeliest) = (0, 0, None);
        for program in self.0.programs.iter().filter(|it| !it.is_anyones()) {
            // A node's path is the node's, but a node also logs the names of every pod and image.
            let stands = |phrase: &&String| {
                words.find(phrase).any(|place| {
                    let is_name = words.is_in_name(&place) && !phrase.contains(['/', '.', ':']);
                    !(program.is_outsider() && (is_name || is_images(&place)))
                })
            };
            let count = program.words.iter().filter(stands).count();
            if program.is_outsider() {
                for_outsiders += count;
                likeliest = likeliest.filter(|(_, most)| *most > count).or(Some((program, count)));
            } else if program.scope != Scope::Bystander {
                for_node += count + usize::from(program.has_codes && azure_code(&text).is_some());
            }
        }
        match likeliest {
            Some((program, _)) if for_outsiders > for_node => Some(Author::Outsider(program)),
            _ => (for_node > 0).then_some(Author::Node(None)),
        }
    }

    /// Who runs in the pod that `names` select.
    pub(crate) fn author_of_pod(self, names: &str) -> Option<Author<'a>> {
        let words = Words::new(names);
        let is_tagged = |it: &Program| names.split([' ', '/', '=']).any(|name| it.has_tag(name));
        let parts = self.0.programs.iter().filter(|it| it.scope >= Scope::Request);
        let named = parts.filter(|it| is_tagged(it) || words.has_any(&it.words));
        match named.max_by_key(|it| it.depth) {
            Some(program) => Some(Author::Node(Some(program))),
            None => self.outsiders().rfind(|it| is_tagged(it)).map(Author::Outsider),
        }
    }

    /// Whether `line` is a heading that names the kubelet or the runtime, or is logged from one's source file.
    /// An application may well name them in any other way.
    pub(crate) fn opens_nodes_log(self, line: &str) -> bool {
        let mut parts =
            self.insiders().filter(|it| matches!(it.category, Category::Kubelet | Category::Runtime));
        if let Some((before, _)) = line.split_once(".go:") {
            let file = before.rsplit(' ').next();
            return parts.flat_map(|it| &it.words).any(|phrase| phrase.strip_suffix(".go") == file);
        }
        let heading =
            line.trim().strip_suffix(':').filter(|it| it.len() <= LONGEST_HEADING && !it.contains(':'));
        heading.map(Words::new).is_some_and(|words| parts.any(|it| words.has_any(&it.words)))
    }

    /// What `tag`, from a line's prefix, shows. A bystander may call any host, for reasons of its own.
    pub(crate) fn author_of_tag(self, tag: &str) -> Option<Author<'a>> {
        self.tagged(tag).next()?;
        Some(if self.is_bystander(tag) { Author::Unknown } else { Author::Node(None) })
    }

    /// Whether `tag` is that of a program on a node that the node does not depend on.
    pub(crate) fn is_bystander(self, tag: &str) -> bool {
        self.tagged(tag).any(|it| it.scope == Scope::Bystander)
    }

    /// What a program is called when nothing shows which it is.
    pub(crate) fn unknown_author(self) -> Option<&'a Program> {
        self.outsiders().rfind(|it| it.tags.is_empty() && it.words.is_empty())
    }

    fn tagged(self, tag: &str) -> impl Iterator<Item = &'a Program> {
        let tag = tag.rsplit('/').next().unwrap_or(tag);
        self.insiders().filter(move |it| it.has_tag(tag))
    }

    pub(super) fn insiders(self) -> impl Iterator<Item = &'a Program> {
        self.0.programs.iter().filter(|it| !it.is_outsider())
    }

    fn outsiders(self) -> impl DoubleEndedIterator<Item = &'a Program> {
        self.0.programs.iter().filter(|it| it.is_outsider())
    }
}
