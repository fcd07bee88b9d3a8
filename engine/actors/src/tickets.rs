//! Numbered places for what an actor waits for. A ticket that has been used up never matches again.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Ticket {
    index: u32,
    serial: u32,
}

/// What is left of a double's 53 bits after an index.
const LAST_SERIAL: u32 = (1 << 21) - 1;

impl Ticket {
    pub fn to_number(self) -> f64 {
        (u64::from(self.serial) << 32 | u64::from(self.index)) as f64
    }

    pub fn from_number(number: f64) -> Ticket {
        Ticket { index: number as u64 as u32, serial: (number as u64 >> 32) as u32 }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tickets<T> {
    places: Vec<(u32, Place<T>)>,
    first_free: u32,
    /// One that has been read from a file is counted by [`Tickets::map`].
    #[serde(skip)]
    len: u32,
}

#[derive(Clone, Serialize, Deserialize)]
enum Place<T> {
    Taken(T),
    /// With the index of the next free one.
    Free(u32),
}

impl<T> Default for Tickets<T> {
    fn default() -> Self {
        Tickets { places: Vec::new(), first_free: u32::MAX, len: 0 }
    }
}

impl<T> Tickets<T> {
    #[inline]
    pub fn issue(&mut self, item: T) -> Ticket {
        self.len += 1;
        if let Some((serial, place)) = self.places.get_mut(self.first_free as usize)
            && let Place::Free(next) = *place
        {
            *place = Place::Taken(item);
            return Ticket { index: std::mem::replace(&mut self.first_free, next), serial: *serial };
        }
        // Most actors never wait for more than one thing, and there may be very many actors.
        if self.places.is_empty() {
            self.places.reserve_exact(1);
        }
        self.places.push((0, Place::Taken(item)));
        Ticket { index: self.places.len() as u32 - 1, serial: 0 }
    }

    #[inline]
    pub fn get_mut(&mut self, ticket: Ticket) -> Option<&mut T> {
        match self.places.get_mut(ticket.index as usize)? {
            (serial, Place::Taken(item)) if *serial == ticket.serial => Some(item),
            _ => None,
        }
    }

    #[inline]
    pub fn redeem(&mut self, ticket: Ticket) -> Option<T> {
        self.get_mut(ticket)?;
        let (serial, place) = &mut self.places[ticket.index as usize];
        let Place::Taken(item) = std::mem::replace(place, Place::Free(self.first_free)) else { return None };
        self.len -= 1;
        if *serial < LAST_SERIAL {
            *serial += 1;
            self.first_free = ticket.index;
        }
        Some(item)
    }

    /// Starts afresh, and says whether it holds next to no memory.
    pub fn clear(&mut self) -> bool {
        self.places.clear();
        self.first_free = u32::MAX;
        self.len = 0;
        self.places.capacity() <= 8
    }

    /// The same tickets, for other items.
    pub fn map<U>(&self, mut convert: impl FnMut(Ticket, &T) -> U) -> Tickets<U> {
        let places = (0..).zip(&self.places).map(|(index, &(serial, ref place))| match place {
            Place::Taken(item) => (serial, Place::Taken(convert(Ticket { index, serial }, item))),
            Place::Free(next) => (serial, Place::Free(*next)),
        });
        Tickets { places: places.collect(), first_free: self.first_free, len: self.iter().count() as u32 }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Ticket, &T)> {
        (0..).zip(&self.places).filter_map(|(index, (serial, place))| match place {
            Place::Taken(item) => Some((Ticket { index, serial: *serial }, item)),
            Place::Free(_) => None,
        })
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Ticket, &mut T)> {
        (0..).zip(&mut self.places).filter_map(|(index, (serial, place))| match place {
            Place::Taken(item) => Some((Ticket { index, serial: *serial }, item)),
            Place::Free(_) => None,
        })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }
}
