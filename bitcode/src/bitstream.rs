//! As much of LLVM's bitstream format as it takes to identify bitcode and edit a ThinLTO index.
//!
//! A bitstream is made of nested blocks of records. Each block starts and ends on a 32-bit boundary
//! and is preceded by its length in such words. An index holds no offsets, so one of its blocks
//! can be replaced whole, and only lengths need correcting.

use std::ops::Range;

/// The first bytes of any bitcode file.
pub const BITCODE_MAGIC: &[u8] = b"BC\xC0\xDE";

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// A code, then its operands.
pub type Record = Vec<u64>;

/// A block that a [`Reader`] has entered.
pub struct Block {
    id: u64,
    /// The width of the tag before each entry.
    pub width: u64,
    /// In bytes. The word before it holds its length.
    pub body: Range<usize>,
}

impl Block {
    /// Replaces the records of this block, which lies in `parent`, and corrects both lengths.
    pub fn replace(&self, parent: &Block, records: &[Record], bytes: &mut Vec<u8>) {
        let mut writer = Writer::default();
        for record in records {
            writer.record(self.width, record);
        }
        let body = writer.end_block(self.width);
        for block in [parent, self] {
            let words = (block.body.len() - self.body.len() + body.len()) / 4;
            bytes[block.body.start - 4..block.body.start]
                .copy_from_slice(&(words as u32).to_le_bytes());
        }
        bytes.splice(self.body.clone(), body);
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Array,
    Char6,
    Blob,
}

/// A position in a bitstream. Each method returns `None` on damaged input.
pub struct Reader<'data> {
    bytes: &'data [u8],
    bit: usize,
}

impl<'data> Reader<'data> {
    /// Starts after the magic number.
    pub fn new(bytes: &'data [u8]) -> Option<Self> {
        bytes
            .starts_with(BITCODE_MAGIC)
            .then_some(Self { bytes, bit: 32 })
    }

    fn fixed(&mut self, width: u64) -> Option<u64> {
        (1..=32).contains(&width).then_some(())?;
        (0..width).try_fold(0, |value, place| {
            let bit = (self.bytes.get(self.bit / 8)? >> (self.bit % 8)) & 1;
            self.bit += 1;
            Some(value | (u64::from(bit) << place))
        })
    }

    /// Reads chunks whose top bit says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let payload = width.checked_sub(1).filter(|bits| (1..32).contains(bits))?;
        let mut value = 0;
        for shift in (0..64).step_by(payload as usize) {
            value |= self.fixed(payload)? << shift;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
        }
        None
    }

    /// Moves into the next block with this id, past other blocks and plain records.
    pub fn enter(&mut self, id: u64, width: u64) -> Option<Block> {
        loop {
            match self.fixed(width)? {
                ENTER_BLOCK => {
                    let block = self.block_header()?;
                    if block.id == id {
                        return Some(block);
                    }
                    self.bit = block.body.end * 8;
                }
                PLAIN_RECORD => drop(self.plain_record()?),
                _ => return None,
            }
        }
    }

    fn block_header(&mut self) -> Option<Block> {
        let id = self.variable(8)?;
        let width = self.variable(4).filter(|width| (2..=32).contains(width))?;
        self.bit = self.bit.next_multiple_of(32);
        let length = self.fixed(32)? as usize * 4;
        let start = self.bit / 8;
        Some(Block {
            id,
            width,
            body: start..start + length,
        })
    }

    /// Reads all of the block that was just entered, which must hold no other block.
    pub fn records(&mut self, block: &Block) -> Option<Vec<Record>> {
        let mut abbreviations = Vec::new();
        let mut records = Vec::new();
        loop {
            let values = match self.fixed(block.width)? {
                END_BLOCK => {
                    self.bit = self.bit.next_multiple_of(32);
                    return (self.bit / 8 == block.body.end).then_some(records);
                }
                ENTER_BLOCK => return None,
                DEFINE_ABBREVIATION => {
                    abbreviations.push(self.abbreviation()?);
                    continue;
                }
                PLAIN_RECORD => self.plain_record()?,
                tag => self
                    .abbreviated_record(abbreviations.get((tag - FIRST_ABBREVIATION) as usize)?)?,
            };
            values.first()?;
            records.push(values);
        }
    }

    /// Reads the next entry of `block`, which must be a record without an abbreviation.
    pub fn read_plain_record(&mut self, block: &Block) -> Option<Record> {
        (self.fixed(block.width)? == PLAIN_RECORD).then(|| self.plain_record())?
    }

    /// Reads the block that was just entered, which must hold one abbreviation and one blob.
    pub fn read_blob(&mut self, block: &Block) -> Option<&'data [u8]> {
        (self.fixed(block.width)? == DEFINE_ABBREVIATION).then_some(())?;
        let [Operand::Literal(_), Operand::Blob] = self.abbreviation()?[..] else {
            return None;
        };
        (self.fixed(block.width)? == FIRST_ABBREVIATION).then_some(())?;
        let length = usize::try_from(self.variable(6)?).ok()?;
        self.bit = self.bit.next_multiple_of(32);
        self.bytes.get(self.bit / 8..)?.get(..length)
    }

    fn plain_record(&mut self) -> Option<Vec<u64>> {
        let mut values = vec![self.variable(6)?];
        for _ in 0..self.variable(6)? {
            values.push(self.variable(6)?);
        }
        Some(values)
    }

    fn abbreviation(&mut self) -> Option<Vec<Operand>> {
        (0..self.variable(5)?)
            .map(|_| {
                if self.fixed(1)? == 1 {
                    return self.variable(8).map(Operand::Literal);
                }
                match self.fixed(3)? {
                    1 => self.variable(5).map(Operand::Fixed),
                    2 => self.variable(5).map(Operand::Variable),
                    3 => Some(Operand::Array),
                    4 => Some(Operand::Char6),
                    5 => Some(Operand::Blob),
                    _ => None,
                }
            })
            .collect()
    }

    fn abbreviated_record(&mut self, operands: &[Operand]) -> Option<Vec<u64>> {
        let (scalars, element) = match operands {
            // Literal elements take no input, so nothing would bound their number.
            [.., Operand::Array, Operand::Literal(_)] => return None,
            [scalars @ .., Operand::Array, element] => (scalars, Some(*element)),
            scalars => (scalars, None),
        };
        let values = scalars.iter().map(|&operand| self.scalar(operand));
        let mut values: Vec<u64> = values.collect::<Option<_>>()?;
        if let Some(element) = element {
            for _ in 0..self.variable(6)? {
                values.push(self.scalar(element)?);
            }
        }
        Some(values)
    }

    fn scalar(&mut self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Literal(value) => Some(value),
            Operand::Fixed(width) => self.fixed(width),
            Operand::Variable(width) => self.variable(width),
            Operand::Char6 => Some(CHAR6[self.fixed(6)? as usize].into()),
            Operand::Array | Operand::Blob => None,
        }
    }
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    bit: usize,
}

impl Writer {
    fn fixed(&mut self, width: u64, value: u64) {
        for place in 0..width {
            self.bytes.resize(self.bit / 8 + 1, 0);
            self.bytes[self.bit / 8] |= (((value >> place) & 1) as u8) << (self.bit % 8);
            self.bit += 1;
        }
    }

    fn record(&mut self, width: u64, values: &[u64]) {
        self.fixed(width, PLAIN_RECORD);
        let head = [values[0], values.len() as u64 - 1];
        for mut value in head.iter().chain(&values[1..]).copied() {
            while value >= 32 {
                self.fixed(6, (value % 32) | 32);
                value /= 32;
            }
            self.fixed(6, value);
        }
    }

    fn end_block(mut self, width: u64) -> Vec<u8> {
        self.fixed(width, END_BLOCK);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.bytes
    }
}
