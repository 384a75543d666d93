//! The kernel cache under damage, contention and refusal.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    sync::{
        Barrier,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use hipze_compiler_client::cache::{Cache, Entry, Key};

fn get(cache: &Cache, made: &AtomicUsize) -> Entry {
    let make = || {
        made.fetch_add(1, Ordering::Relaxed);
        Ok::<_, ()>(b"code".repeat(100_000))
    };
    cache.get_or_make(&Key::new(&[b"kernel"], "so"), make).unwrap()
}

fn private_cache() -> (tempfile::TempDir, Cache) {
    let parent = tempfile::tempdir().unwrap();
    let cache = Cache::at(&parent.path().join("cache")).unwrap();
    (parent, cache)
}

#[test]
fn of_many_that_miss_at_once_one_makes_the_entry() {
    let ((_parent, cache), made, start) = (private_cache(), AtomicUsize::new(0), Barrier::new(8));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                assert_eq!(get(&cache, &made).contents, b"code".repeat(100_000));
            });
        }
    });
    assert_eq!(made.into_inner(), 1);
}

#[test]
fn a_cut_or_changed_entry_is_made_again() {
    let ((_parent, cache), made) = (private_cache(), AtomicUsize::new(0));
    let Entry { contents, path } = get(&cache, &made);
    let (path, whole) = (path.clone().unwrap(), fs::read(path.unwrap()).unwrap());
    for damaged in [&[][..], &whole[..whole.len() - 1], &[b"C", &whole[1..]].concat()] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(get(&cache, &made).contents, contents);
    }
    assert_eq!(made.into_inner(), 4);
}

#[test]
fn an_entry_that_cannot_be_stored_is_still_given() {
    let (parent, cache) = private_cache();
    drop(parent);
    let entry = get(&cache, &AtomicUsize::new(0));
    assert_eq!((entry.contents.len(), entry.path), (400_000, None));
}

#[test]
fn the_folder_must_be_private() {
    let (_parent, cache) = private_cache();
    let folder = cache.folder().unwrap();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(folder, fs::Permissions::from_mode(0o775)).unwrap();
    assert!(Cache::at(folder).unwrap_err().to_string().contains("other users can write"));
}

#[test]
fn keys_keep_their_parts_apart() {
    assert_ne!(Key::new(&[b"ab", b"c"], "so"), Key::new(&[b"a", b"bc"], "so"));
}
