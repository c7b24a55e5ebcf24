using System;
using System.Collections;
using System.Collections.Generic;

namespace Sinew {
  /// <summary>A map of a view, by rising key. A look-up walks it.</summary>
  public readonly struct MapView<T> : IReadOnlyCollection<KeyValuePair<string, T>> {
    const int KeyField = 1, ValueField = 2;

    readonly ListView<Wire> entries;
    readonly Func<Wire, T> read;

    internal MapView(Wire wire, int number, Func<Wire, T> read) {
      entries = new ListView<Wire>(wire, number, entry => entry);
      this.read = read;
    }

    public int Count => entries.Count;

    public T this[string key] =>
        TryGetValue(key, out T value) ? value : throw new KeyNotFoundException($"No \"{key}\".");

    public bool TryGetValue(string key, out T value) {
      foreach (Wire entry in entries) {
        if (entry.Field(KeyField).AsString() != key)
          continue;
        value = read(entry.Field(ValueField));
        return true;
      }
      value = default!;
      return false;
    }

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<KeyValuePair<string, T>> IEnumerable<KeyValuePair<string, T>>.GetEnumerator() =>
        GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public struct Enumerator : IEnumerator<KeyValuePair<string, T>> {
      readonly Func<Wire, T> read;
      ListView<Wire>.Enumerator entries;

      internal Enumerator(MapView<T> map) {
        read = map.read;
        entries = map.entries.GetEnumerator();
      }

      public KeyValuePair<string, T> Current =>
          new(entries.Current.Field(KeyField).AsString(), read(entries.Current.Field(ValueField)));
      object IEnumerator.Current => Current;

      public bool MoveNext() => entries.MoveNext();
      public void Reset() => entries.Reset();
      public void Dispose() {}
    }
  }
}
