//! Which streams have unfinished business with an allocation.
//!
//! A submission first waits for its [`conflicts`](Users::conflicts) and is [noted](Users::note) once it is
//! queued. No lock is held in between, where disjoint views of the allocation may be used from other threads,
//! so a clock tells what a submission has waited for from what arrived since.

use smallvec::{SmallVec, smallvec};

/// One stream's latest dealings, as times on the clock.
struct User<Stream> {
    stream: Stream,
    last_use: u64,
    last_write: u64,
    /// The stream is ordered after every write up to this time.
    has_seen: u64,
}

pub struct Users<Stream> {
    clock: u64,
    users: SmallVec<[User<Stream>; 1]>,
}

impl<Stream: PartialEq + Clone> Users<Stream> {
    pub fn none() -> Self {
        Self { clock: 0, users: SmallVec::new() }
    }

    pub fn written_by(stream: &Stream) -> Self {
        Self {
            clock: 1,
            users: smallvec![User { stream: stream.clone(), last_use: 1, last_write: 1, has_seen: 0 }],
        }
    }

    pub fn now(&self) -> u64 {
        self.clock
    }

    /// A reader waits for the writers that it has not yet seen, and a writer for everyone.
    pub fn conflicts(&self, stream: &Stream, writes: bool) -> impl Iterator<Item = &Stream> {
        let has_seen = self.users.iter().find(|user| user.stream == *stream).map_or(0, |user| user.has_seen);
        let others = self.users.iter().filter(move |user| user.stream != *stream);
        others.filter(move |user| writes || user.last_write > has_seen).map(|user| &user.stream)
    }

    /// Records work that waited for its conflicts at `waited_at`. A newcomer clears out streams that are `gone`.
    pub fn note(&mut self, stream: &Stream, writes: bool, waited_at: u64, gone: impl Fn(&Stream) -> bool) {
        self.clock += 1;
        if writes {
            self.users.retain(|user| user.stream == *stream || user.last_use > waited_at);
        }
        let index = self.users.iter().position(|user| user.stream == *stream).unwrap_or_else(|| {
            self.users.retain(|user| !gone(&user.stream));
            self.users.push(User { stream: stream.clone(), last_use: 0, last_write: 0, has_seen: 0 });
            self.users.len() - 1
        });
        let user = &mut self.users[index];
        (user.last_use, user.has_seen) = (self.clock, user.has_seen.max(waited_at));
        if writes {
            user.last_write = self.clock;
        }
    }

    pub fn take(&mut self) -> Vec<Stream> {
        self.users.drain(..).map(|user| user.stream).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Users;

    fn submit(users: &mut Users<char>, stream: char, writes: bool) -> String {
        let waits = users.conflicts(&stream, writes).collect();
        users.note(&stream, writes, users.now(), |_| false);
        waits
    }

    #[test]
    fn one_stream_never_waits() {
        let mut users = Users::written_by(&'a');
        assert_eq!([false, true, false].map(|writes| submit(&mut users, 'a', writes)), ["", "", ""]);
    }

    #[test]
    fn a_reader_waits_once_for_the_writer_and_a_writer_for_every_reader() {
        let mut users = Users::written_by(&'a');
        assert_eq!(['b', 'c', 'b', 'a'].map(|stream| submit(&mut users, stream, false)), ["a", "a", "", ""]);
        assert_eq!(submit(&mut users, 'd', true), "abc");
        assert_eq!(submit(&mut users, 'b', false), "d");
        assert_eq!(users.take(), ['d', 'b']);
    }

    #[test]
    fn overlapping_submissions_to_disjoint_views_are_both_remembered() {
        let mut users = Users::written_by(&'a');
        let waited_at = users.now();
        submit(&mut users, 'b', true);
        users.note(&'c', true, waited_at, |_| false);
        assert_eq!(submit(&mut users, 'd', false), "bc");
        assert_eq!(submit(&mut users, 'c', false), "b");
    }

    #[test]
    fn finished_streams_do_not_pile_up() {
        let mut users = Users::written_by(&'a');
        for stream in 'b'..='z' {
            users.note(&stream, false, users.now(), |&other| other != 'a');
        }
        assert_eq!(users.take(), ['a', 'z']);
    }
}
