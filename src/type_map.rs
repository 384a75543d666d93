//! At most one value of each type. With it a lower layer can keep state for a higher one, whose types it cannot name.

use std::any::{Any, TypeId};

/// Made for two or three entries.
#[derive(Default)]
pub struct TypeMap(Vec<(TypeId, Box<dyn Any + Send>)>);

impl TypeMap {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The value of type `T`, which starts as its default.
    #[inline]
    pub fn get<T: Any + Send + Default>(&mut self) -> &mut T {
        let index = self.0.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| self.add::<T>());
        // SAFETY: each value is stored with its own type's ID. A checked cast would add an indirect call to each
        // launch.
        unsafe { &mut *(&raw mut *self.0[index].1).cast::<T>() }
    }

    #[cold]
    fn add<T: Any + Send + Default>(&mut self) -> usize {
        self.0.push((TypeId::of::<T>(), Box::<T>::default()));
        self.0.len() - 1
    }
}

#[cfg(test)]
mod tests {
    use super::TypeMap;

    #[test]
    fn each_type_keeps_its_own_value() {
        let mut map = TypeMap::new();
        *map.get::<u32>() += 7;
        map.get::<String>().push_str("seven");
        assert_eq!((*map.get::<u32>(), *map.get::<i32>(), &**map.get::<String>()), (7, 0, "seven"));
    }
}
