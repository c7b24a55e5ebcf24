using System;
using System.Collections;
using System.Collections.Generic;

namespace Sinew {
  /// <summary>
  /// A repeated field of a view. `foreach` makes no garbage. Count and the indexer each walk the
  /// list, so do not call them for every item of a long one.
  /// </summary>
  public readonly struct ListView<T> : IReadOnlyList<T> {
    readonly Wire wire;
    readonly int number;
    readonly Func<Wire, T> read;

    internal ListView(Wire wire, int number, Func<Wire, T> read) {
      this.wire = wire;
      this.number = number;
      this.read = read;
    }

    public int Count {
      get {
        int count = 0;
        for (Enumerator items = GetEnumerator(); items.MoveNext();) ++count;
        return count;
      }
    }

    public T this[int index] {
      get {
        int count = 0;
        for (Enumerator items = GetEnumerator(); items.MoveNext(); ++count) {
          if (count == index)
            return items.Current;
        }
        throw new ArgumentOutOfRangeException(nameof(index), index, $"The list has {count} items.");
      }
    }

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public struct Enumerator : IEnumerator<T> {
      readonly ListView<T> list;
      Wire item;
      int at;

      internal Enumerator(ListView<T> list) : this() => this.list = list;

      public T Current => list.read(item);
      object? IEnumerator.Current => Current;

      public bool MoveNext() {
        item = list.wire.Next(list.number, ref at);
        return item.Exists;
      }

      public void Reset() => at = 0;
      public void Dispose() {}
    }
  }
}
